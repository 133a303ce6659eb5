#!/bin/sh
# Makes this network again. The argument is the folder that holds the data sets named below.
set -eu
data=$1
shift
python -m harken_training.separation.recipe \
    --speech "$data/speech/train" --speech "$data/more/mini_librispeech" \
    --speech "$data/more/librispeech_readers" \
    --noise "$data/noise/train" --noise "$data/speech_commands/_background_noise_" \
    --source "LibriSpeech (Panayotov, Chen, Povey, Khudanpur)" "CC BY 4.0" \
    --source "Picovoice speech-to-intent benchmark" "Apache-2.0" \
    --source "ESC-10 (Karol J. Piczak), ambience and music from Freesound and others" "CC0, CC BY" \
    --source "Speech Commands background noise (Pete Warden, Google)" "CC BY 4.0" \
    -o "$(dirname "$0")" "$@"
