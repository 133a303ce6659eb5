#!/bin/sh
# Makes this model again. The argument is the folder that holds the data sets.
set -eu
here=$(dirname "$0") data=$1
shift
"$here/../phoneme_model.sh" "$data" --features micro --batches 155000 \
    --reference "$data/speech/train" --reference "$data/more/mini_librispeech" \
    --reference "$data/more/librispeech_samples" \
    --work "${TMPDIR:-/tmp}/harken-phonemes" -o "$here" "$@"
