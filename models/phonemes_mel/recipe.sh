#!/bin/sh
# Makes this model again. The argument is the folder that holds the data sets.
set -eu
here=$(dirname "$0") data=$1
shift
"$here/../phoneme_model.sh" "$data" --features log-mel --batches 132000 \
    --work "${TMPDIR:-/tmp}/harken-phonemes-mel" -o "$here" "$@"
