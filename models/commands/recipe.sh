#!/bin/sh
# Makes this model again. The argument is the folder that holds the data sets named below.
set -eu
data=$1
shift
harken train "$data/speech_commands" --words yes,no,up,down,left,right,go,stop --steps 26000 \
    --background "$data/speech/train" --background "$data/more/mini_librispeech" \
    --background "$data/more/cv1" --noise "$data/noise/train" --rooms "$data/rooms" \
    --source "Speech Commands v0.01 and v0.02 (Pete Warden, Google)" "CC BY 4.0" \
    --source "LibriSpeech dev-clean and train-clean-5 (Panayotov, Chen, Povey, Khudanpur)" "CC BY 4.0" \
    --source "Common Voice 1, valid-dev (Mozilla)" CC0 \
    --source "Picovoice speech-to-intent benchmark" "Apache-2.0" \
    --source "ESC-10 (Karol J. Piczak), ambience and music from Freesound and others" "CC0, CC BY" \
    --source "OpenAIR and MIT IR Survey impulse responses" "public domain, CC BY, CC BY-SA" \
    -o "$(dirname "$0")" "$@"
