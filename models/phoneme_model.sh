#!/bin/sh
# Trains a phoneme model as the shipped ones were: phoneme_model.sh DATA OPTION...
# DATA is the folder that holds the data sets named below.
set -eu
data=$1
more=$data/more
shift
# The validation and test speakers of the digits set, which was cut from speechocean762 and AN4.
reserved=\
SPEAKER0001,SPEAKER0003,SPEAKER0044,SPEAKER0049,SPEAKER0075,SPEAKER0112,SPEAKER0122,SPEAKER1197,\
SPEAKER1203,SPEAKER1418,SPEAKER1419,SPEAKER1465,SPEAKER1469,SPEAKER2027,SPEAKER2034,SPEAKER9645,\
fbbh,fcaw,fjdn,fjlp,fkai,fkdo,fsrb,fwxs,marh,mblw,mcen,mdxn,mema,mfaa,\
miry,mjbh,mjes,mjgm,mjwl,mkdb,mmap,mmsh,mnfe,msjm,msjr,mskh
python -m harken_training.phonemes "$data/speech/train" "$more/an4" "$more/mini_librispeech" \
    "$more/speechocean762" "$more/librispeech_samples" "$more/cv1" "$more/cv18" "$more/cv2025" \
    "$more/cv6" "$more/cv2023" "$data/speech_commands" \
    --without-speakers "$reserved" --without-words yes,no,up,down,left,right,go,stop \
    --noise "$data/noise/train" --noise "$data/speech_commands/_background_noise_" \
    --babble "$more/librispeech_readers" --rooms "$data/rooms" \
    --background "$more/librispeech_readers" --background "$more/cv2023" \
    --source "LibriSpeech (Panayotov, Chen, Povey, Khudanpur)" "CC BY 4.0" \
    --source "Common Voice (Mozilla and its contributors)" "CC0" \
    --source "speechocean762 (Zhang and others)" "CC BY 4.0" \
    --source "AN4 (Carnegie Mellon University)" "BSD-style" \
    --source "Speech Commands v0.01 and v0.02 (Pete Warden, Google)" "CC BY 4.0" \
    --source "CMU Pronouncing Dictionary (Carnegie Mellon University)" "BSD-style" \
    --source "ESC-10 (Karol J. Piczak), ambience and music from Freesound and others" "CC0, CC BY" \
    --source "OpenAIR and MIT IR Survey impulse responses" "public domain, CC BY, CC BY-SA" \
    "$@"
