{
 "runners": {
  "ours": {
   "title": "Ours",
   "command": [
    "sh",
    "-c",
    "\nwhile [ $# -gt 0 ]; do\n  case $1 in\n    --seed) seed=$2 ;;\n    --baseline | --candidate) test -f \"$2/meta/info.json\" || exit 1 ;;\n    --output) output=$2 ;;\n    *) exit 2 ;;\n  esac\n  shift 2\ndone\ncd \"$output\" && mkdir baseline candidate || exit 3\necho \"$seed\" | tee baseline/weights > candidate/weights\necho 'progress: 1/1 Trained'\nprintf '%s\\n' policy,pair,success baseline,1,no candidate,1,yes > trials.csv\n",
    "sh"
   ],
   "time_limit_minutes": 2
  }
 }
}
