#!/bin/sh
# Trains a wake word as the shipped ones were: wake_word.sh PHRASE OUTPUT DATA [OPTION]...
# DATA is the folder that holds the data sets named below.
set -eu
phrase=$1 output=$2 data=$3
shift 3
for corpus in "$data"/more/* "$data/speech/train" "$data/speech_commands" "$data/noise/train"; do
    set -- "$@" --background "$corpus"
done
harken train --phrase "$phrase" --rooms "$data/rooms" \
    --source "LibriSpeech (Panayotov, Chen, Povey, Khudanpur)" "CC BY 4.0" \
    --source "Common Voice (Mozilla and its contributors)" "CC0" \
    --source "speechocean762 (Zhang and others)" "CC BY 4.0" \
    --source "AN4 (Carnegie Mellon University)" "BSD-style" \
    --source "Speech Commands v0.01 and v0.02 (Pete Warden, Google)" "CC BY 4.0" \
    --source "Picovoice speech-to-intent benchmark" "Apache-2.0" \
    --source "ESC-10 (Karol J. Piczak), ambience and music from Freesound and others" "CC0, CC BY" \
    --source "OpenAIR and MIT IR Survey impulse responses" "public domain, CC BY, CC BY-SA" \
    -o "$output" "$@"
