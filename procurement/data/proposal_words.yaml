# The words by which answers are suggested from a proposal. See docs/methods/proposals.md.
# Each pattern is a regular expression that ignores case and matches from the start of a word.
numbers: {zero: 0, one: 1, two: 2, three: 3, four: 4, five: 5, six: 6, seven: 7, eight: 8, nine: 9,
  ten: 10, eleven: 11, twelve: 12, thirteen: 13, fourteen: 14, fifteen: 15, sixteen: 16,
  seventeen: 17, eighteen: 18, nineteen: 19, twenty: 20, thirty: 30, forty: 40, fifty: 50,
  sixty: 60, seventy: 70, eighty: 80, ninety: 90}

currencies: {CAD: 'canadian dollars?', AUD: 'australian dollars?', SGD: 'singapore dollars?',
  USD: 'dollars?\b|usd\b', EUR: 'euros?\b|eur\b', GBP: 'pounds?\b|sterling|gbp\b', JPY: 'yen\b',
  CNY: 'yuan\b', INR: 'rupees?\b', CHF: 'francs?\b', PLN: 'zloty', KRW: 'krw\b', SEK: 'sek\b',
  NOK: 'nok\b', DKK: 'dkk\b', CZK: 'czk\b', NZD: 'nzd\b', HKD: 'hkd\b', BRL: 'brl\b', MXN: 'mxn\b',
  ILS: 'shekels?\b', PHP: 'philippine pesos?', VND: 'vnd\b', TWD: 'twd\b', ZAR: 'zar\b', AED: 'aed\b'}

# Phrases that are respelled before figures are looked for.
rewrites:
- ['(\d) hundred(?: and)? (\d\d)\b', '\1\2']
- ['(\d+) hundred\b', '\g<1>00']
- ['(\d+) thousand\b', '\1k']
- ['(\d+) and a half\b', '\1.5']
- ['a dozen\b', '12']
- ['(USD|EUR|GBP|CHF|INR|JPY|CAD)(?=\d)', '\1 ']
- ['US dollars|bucks', 'dollars']
- ['rs\.? ?(?=\d)', 'INR ']
- ['(?<![0-9])(\d[\d,]*)/-', '\1']
- ['(\d+) (?:nos\.?|units|sets) of', '\1']
- ['(\d+) ?(?:%|per ?cent) \(\1 ?(?:%|percent)\)', '\1%']
- ['(?<![\d.,])(\d) (?:out of|in)(?: every)? 10\b', '\g<1>0%']
- ['(\d) of (?:our|the) (?=labels|annotations)', '\1 ']
- ['n ?= ?(\d[\d,]*)(?=\)|$|\.$)', '\1 samples']
- ['(\d) \d{1,2}[- ](?:hour|h) (?=shifts)', '\1 ']
- ['over (?=\d shifts)', 'on ']
- ['per 1(?= )', 'per']
- ['full[- ]hd\b', '1080 px']
- ['week in,? week out', 'per week']
- ['(\d+) days,? net\b', 'payment \1 days']
- ['proof[- ]of[- ]concept|poc\b|(?:test|evaluation|qualification) (?:batch|run|order|lot)', 'pilot']
- ['(?:have|has been|''ve|we) (?:lowered|reduced|cut|raised|revised)([^.;\d]*) from \D{0,4}\d[\d.,]*(?: \w{3})? to', 'now\1 is']
- ['(?:no|never|not) [^.;\d]{0,40}(?:more|longer) than (\d+ (?:days?|weeks?)) (?:without|between) (?:\w+ )?(?:re-?)?calibrat\w+', 'calibration every \1']
- ['(calibrat[^.;\d]*) every 24 (?:h|hours)\b', '\1 every 1 days']
- ['(calibrat[^.;\d]*) every 48 (?:h|hours)\b', '\1 every 2 days']
- ['(?:/|per )(?:h|hr|hour),? \(?(raw|usable|accepted)\b', ' per \1 hour']
- ['(?:in )?(?:each|every|per) (?:calendar|working) week', 'per week']
- ['half of (?:our|the) operators have (?:more than|over|at least)', 'the median operator has']
- ['net[- ]?(\d+)(?: days)?\b', 'payment \1 days']
- ['\d{3,4} ?(?:px )?(?:[x×]|by) ?(\d{3,4})(?: ?(?:px|pixels))?', '\1 px']
- ['(\d{3,4})p(\d\d)\b', '\1 px \2 fps']
- ['(\d{1,2}) ?[x×] (?=[a-z])', '\1 ']
- ['(?:a )?single[- ]shift', '1 shift']
- ['double[- ]shifts?', '2 shifts']
- ['(?:every|each) (?:other|second) week|fortnightly|(?:every|once a|a) fortnight', 'every 14 days']
- ['((?:re-?)?calibrat\w+(?:[^.;\d](?!twice|times))*?) (?:weekly|(?:every|each|once a|once per) week)\b', '\1 every 7 days']
- ['((?:re-?)?calibrat\w+(?:[^.;\d](?!twice|times))*?) (?:daily|(?:every|each|once a|once per) (?:day|morning))\b', '\1 every 1 days']
- ['weekly (?=(?:re-?)?calibration)', 'every 7 days ']
- ['daily (?=(?:re-?)?calibration)', 'every 1 days ']

# Words, their dimension, and how many of the dimension's base unit they are.
units:
- ['%|percent|per cent|pct', share, 1]
- ['ms|msec|milliseconds?', offset, 1]
- ['μs|microseconds?', offset, 1/1000]
- ['s|secs?|seconds?', offset, 1000]
- ['h|hrs?|hours?', hours, 1]
- ['(?:working|business) days?', working_days, 1]
- ['days?', days, 1]
- ['weeks?|wks?', days, 7]
- ['months?|mos?', months, 1]
- ['years?|yrs?', months, 12]
- ['hz|hertz', rate, 1]
- ['khz', rate, 1000]
- ['fps|frames? (?:per|a|/) ?(?:second|sec|s)|frames/s', frames, 1]
- ['px|p|pixels?', pixels, 1]
- ['(?:camera )?(?:rigs?|stations?|workstations?|(?:work)?cells?|set-?ups?|headsets?|robots|booths?|pods?|(?:teleop\w*|capture|recording) (?:systems?|units?|kits?))', rigs, 1]
- ['cameras?|cams?|views|viewpoints', cameras, 1]
- ['shifts?', shifts, 1]
- ['labels|annotations|samples|items|segments|clips|episodes', labels, 1]
- ['operators?|people|staff|arms?|tb|gb|minutes?|sites?|dof|tasks?|customers?|clients?', other, 1]

# What a price is for.
bases:
  usable: '(?:per|an?|each|every|\w*/) ?(?:usable|accepted|approved|validated|good|qa-passed)[- ](?:\w+ )?(?:h|hrs?|hours?)\b'
  raw: '(?:per|an?|each|every|\w*/) ?(?:(?:raw|recorded|captured|gross|collected)[- ](?:\w+ )?(?:h|hrs?|hours?)\b|hour (?:recorded|captured|of raw))'
  episode: '(?:per|an?|each|every|\w*/) ?(?:\w+ )?(?:episode|demo|demonstration|trajectory)\b'
  hour: '(?:per|an?|each|every|\w*/) ?(?:(?!\d)[\w-]+ ){0,2}(?:h|hrs?|hours?)\b|hourly'
  minute: '(?:per|a|\w*/) ?(?:\w+ )?min(?:ute)?\b'
  tb: '(?:per|a|each|\w*/) ?(?:tb|terabyte)\b'
  gb: '(?:per|a|each|\w*/) ?(?:gb|gigabyte)\b'
  other: '(?:per|\w*/) ?(?!cent)[a-z]+|an? (?:month|day|week|year|frame)\b|monthly'

words:
  # Qualifiers. A figure with one gives no answer, unless its rule allows that one.
  floor: >-
    at least|(?:no|not) (?:less|fewer|lower) than|minimum(?: of)?|min\.|
    (?<!no )(?<!not )(?<!never )(?<!drift )(?<!by )(?:more than|(?<!not to )exceed(?:s|ing)?)|over\b|above|in excess of|\w*[≥>]=?|upwards of
  floor_after: 'or (?:more|better|higher|above)|and (?:up|above)'
  ceiling: >-
    (?<!sign )(?<!signed )up to|at most|(?:no|not|never) (?:more|longer|greater|later|worse) than|less than|under\b|below|
    within|better than|\w*[≤<]=?|(?:not|never) (?:to )?exceed\w*|as (?:high|much|many) as
  opening: '(?:start\w*|begin\w*) (?:at|from)|as (?:low|little|few) as|(?<!days )from(?= *$)'
  negation: >-
    not\b|no\b|never|cannot|can't|won't|don't|doesn't|isn't|aren't|unable|neither|nor\b|
    rather than|instead of
  no_negation: >-
    (?:no|not|never) (?:\w+ ){0,2}(?:more|less|fewer|longer|greater|later|lower|worse) than|
    (?:not|never) (?:to )?exceed\w*|no (?:extra |additional |further )?(?:cost|charge)|no\.|
    not (?:\w+ )?(?:included|charged|billed|a target)
  disowned: '(?:is|was) (?:not|no longer) (?:guaranteed|offered|available|valid)|(?:is|was|been) withdrawn'
  hope: >-
    target|aim(?:s|ing)?\b|hop(?:e|ing)|goal|aspir|striv|could|might|roadmap|plan(?:s|ning)? to|
    next (?:year|quarter|month)|in (?:the )?future|for example|e\.g\.|hypothetic|best[- ]case|peak|
    tbc\b|tbd\b|to be confirmed|stretch|potential|theoretical|on request
  superseded: >-
    previously|formerly|used to|(?:up|down) from|(?:old|former|earlier|list|original) (?:price|rate|quote|figure)|
    originally|no longer|last year's (?:price|rate)
  volume: >-
    discount|volume (?:price|rate|tier)|tier [2-9]|thereafter|(?:drops?|falls?|reduce[sd]?) to|
    (?:above|over|beyond|after|from|exceeding|>|≥) ?[\d,.]+k? ?(?:\w+ )?(?:h|hrs?|hours)\b|
    [\d,]{3,}\+|(?<![\d,.])[1-9][\d,]{2,} ?(?:[-–]|to) ?[\d,]{3,}(?! ?[$€£])
  other_scope: >-
    (?:across|for|over) all (?:of )?(?:our )?(?:clients|customers|projects|program)|company-wide|worldwide|
    minimum (?:order|commit|volume|purchase)
  not_ours: >-
    competit|industry|market\b|other (?:vendors|suppliers|providers|companies|firms)|others\b|rivals?|
    (?:most|many|some|typical|another|cheaper) (?:\w+ )?(?:vendor|supplier|provider|shop)|elsewhere|
    their (?:data|hours|rate|price|yield|episodes|footage)|(?:teams|labs|companies|buyers) (?:that|who|often|typically)|in-house (?:team|collection)|
    (?:your|the) (?:spec\w*|rfp|brief|tender) (?:ask|requir|call|state|say|set|demand|want)|
    you (?:ask|requir|request|specif|want|mention)|your (?:requirement|limit|budget|current|existing|in-house)|
    required(?: value| level)?(?=:|$)|requirement(?=:|$)|spec(?: limit)?(?=:|$)|benchmark|published|literature
  ours: 'we\b|our\b|ours\b'
  past: >-
    when we (?:started|began)|last (?:year|quarter)|in (?:19|20)\d\d|(?:years?|months?) ago|historically|in the past|
    (?:previous|prior|earlier|past|another|last|recent) (?:\w+ )?(?:client|customer|project|program|contract|engagement)|
    for that (?:client|customer)|case study|charged (?=[$€£])|had\b|20\d\d (?:price|rate)|was\b|were\b
  past_work: 'case stud|references?$|(?:previous|past|earlier) (?:work|project|client|customer)|success stor'
  condition: 'if\b|should\b|unless|in case|in the event'
  present: 'now\b|today|currently|for (?:you|this)|this (?:project|program|order|time)|will\b|we (?:commit|guarantee|offer)'

  # Structure.
  in_turn: 'respectively'
  aside: '(?:includ(?:es|ing)|incl\.?|inclusive of|exclud(?:es|ing)|excl\.?|before(?! (?:\w+ ){1,2}(?:start|begin))|with \w+ included) (?:[^,;:()\d$€£](?!is |costs? |at ))*|\w+ included'
  refers_back: '^(?:it|this|that|these|they|the (?:price|fee|cost|sample))\b'
  ends_count: '(?:of|per|an?|the|to|at|in|on|for|and|or|is|are|by|with|each|we)\b'
  counted: 'number of|count\b|size\b'
  price: 'price|cost|fees?\b|charge|tariff|(?<!frame )(?<!control )(?<!rejection )(?<!reject )(?<!sample )(?<!pass )rate\b(?! \((?:hz|fps|%))|amount'
  column: >-
    item|service|description|product|line|metric|parameter|measure|kpi|question|topic|task|work\b|tier|
    units?\b|price|rates?\b|cost|fee|amount|total|value|answer|response|commitment|offer|notes?|basis|per\b|
    qty|quantity|volume|from|min|hours|discount|currency|sku|required|requirement|spec|our|industry|
    usd|eur|gbp|figure|criteri|(?:list|your|net|hourly) (?:price|rate)
  band: '^(?:tier|(?:[a-z]+ ){0,2}\(?(?:(?:up to|under|below|first|over|above|from|[<>≤≥]) ?[\d,.]+k?|[\d,.]+k? ?(?:h ?)?(?:\+|(?:[-–]|to) ?[\d,.]+k?)) ?(?:(?:usable )?(?:h|hrs?|hours)\b|$))'
  code: '(?:sku|ref|pos|code|no|id|(?:item|part|article) (?:no|code|number))\.?$'
  item: 'item|service|description|product'
  unit_price: 'unit (?:price|cost)|rate\b|price per'
  total: 'total|amount|extended'
  quantity: 'qty|quantity|volume|^from\b|^to\b|^min|^max|^hours'
  billed_unit: '(?!per|one|flat|fixed|lump|total)(?:[a-z-]+ )?(?:h|hrs?|hours?|episodes?|tb|gb|min|minute|month|frame|day)\b'
  currency_note: '(?:prices?|amounts?|figures|rates|fees)[^.\n\d]{0,30} in [^.\n]{3,25}|currency[^.\n]{2,25}'
  unavailable: 'not (?:\w+ )?(?:available|supported|offered|included|recorded|captured)|optional|at extra'
  lists_delivery_format: 'deliver|format|export|ship|provid|suppl|packag|receive|hand(?:ed)? over'
  lists_streams: 'stream|episode|modalit|record|captur|contain|includ|deliver|log'

# The first rule that fits a figure takes it. A rule without a key marks a figure that is no answer.
figures:
- {key: prepayment_share, dimension: share, allows: [condition], unless: 'cancel|terminat|discount',
  says: ['up[- ]?front|advance\b|deposit|prepa[iy]|down[- ]?payment|retainer|before (?:\w+ ){1,2}(?:starts?|begins?)|(?:on|at|upon|with) (?:the )?(?:contract )?(?:sign|order|kick)']}
- {dimension: share, says: ['discount|% off|vat\b|gst\b|tax|interest|uptime|availability|turnover|retention|attrition|surcharge|dropped|penalt|credit|on[- ]time|margin|cancel|terminat|balance|confidence|coverage']}
- {key: storage_share, dimension: share, says: ['storage|hosting|versioning']}
- {key: recollection_threshold, dimension: share, allows: [floor, condition, ceiling],
  about: 're-?collect|re-?record|re-?shoot|re-?captur|re-?do\b|replace|record\w* (?:\w+ ){0,2}again|rework',
  says: ['(?:above|over|exceed\w*|beyond|more than|past|pass\w*|tops?|>)(?: \w+){0,2} ?\d|threshold'],
  unless: 'yield|usable|accura'}
- {key: label_agreement, dimension: share, allows: [past], says: ['agree(?:ment|d)?\b', 'inter-?|reviewers|annotators|labell?ers|label agreement'], unless: 'audit'}
- {key: label_accuracy, dimension: share, allows: [past], says: ['accura|correct|(?:agreed with|matched|confirmed) .*labels'], unless: 'pose|tracking|position'}
- {key: label_accuracy, dimension: share, allows: [past], about: 'audit|independent', not_about: 'reject|usable|yield|security|financ',
  says: ['precision|right\b|error-free|audit[^.]*:'], unless: 'error rate|wrong'}
- {dimension: share, says: ['success rate|of (?:the )?(?:operators|staff|episodes (?:are|get) (?:reviewed|labell?ed))']}
- {key: rig_utilisation, dimension: share, says: ['utili[sz]|duty cycle|of (?:each|a|the|every|their) shift|shift (?:time|spent)|recording time|record\w* (?:for )?\S+ of the time']}
- {key: rejection_rate, dimension: share, allows: [past], says: [&rejected 'reject|scrap|discard|binned|unusable|refused|turned (?:down|away)|(?:came|sent) back|(?:did not|didn''t) pass|thrown (?:out|away)|threw|fail(?:ed|ure)? (?:qa|qc|rate|review|accept|inspect)'],
  unless: 'guarantee|commit', not_about: 'we (?:re-?collect|re-?record|replace)'}
- {key: committed_yield, dimension: share, allows: [floor], unless: 'typical|usually|average|often|normally|reject|expect|estimate|hover|pilot',
  says: ['yield|usab(?:le|ility)|acceptance|accepted|good (?:hours|data)|in[- ]spec|to spec|pass rate|(?:pass|meet|satisf|conform)\w* (?:\w+ ){0,2}(?:qa|spec|accept|check)|be accepted']}

- {key: sync_error, dimension: offset, allows: [ceiling, past], unless: 'latency(?! offset)|exposure|episode length|mean\b|average|median|typical',
  says: ['(?:de|un)?sync|offset|skew|(?:mis)?align|drift|timing|time-?stamp|apart|lag\b|jitter|out of step']}
- {key: sync_error, dimension: offset, allows: [ceiling, past], weak: true, about: 'sync|offset|skew', says: ['max|worst|largest']}

- {key: payment_days, dimension: days, allows: [ceiling], says: ['pay|invoic|settle|terms\b|(?:from|of|after) receipt'], not_about: 'discount|retain|retention|delet|(?:hold|keep|store) (?:the |your )?data',
  unless: 'late|notice|overdue|valid|pilot (?:is|in)|deliver\w* (?:in|within)|every'}
- {key: calibration_interval, dimension: days, allows: [ceiling, floor], says: ['(?:re-?)?calibrat'], unless: 'takes (?!place)|logs? (?:are|is) kept|retain'}
- {key: pilot_lead_time, dimension: days, allows: [ceiling], about: 'pilot|trial', unless: 'valid|after the (?:pilot|trial)|ramp|start|notice|review|exclusiv',
  says: ['deliver|lead[- ]time|turn-?around|ready|takes?\b|within|complet|in \d|ship|(?:from|after|of) (?:the |your )?(?:order|po\b|purchase|sign)']}
- {key: operator_tenure, dimension: months, about: 'operator|teleoperator|collector|tenure|pilots', unless: 'average|mean\b|senior\b|lead\b|longest|founde|exclusiv',
  says: ['tenure|experience|seniority|with us|been\b|worked|median|on the job|employed']}

- {key: weekly_hours, dimension: hours, allows: [floor], unless: '\braw\b|gross|per (?:rig|operator|station)|each (?:rig|operator|station)|operators? work|during (?:the )?ramp|first week|week 1',
  says: ['(?:per|a|each|every|\w*/) ?(?:normal |typical |full )?(?:week|wk)\b|weekly']}
- {key: operator_hours, dimension: hours, about: 'operator|teleoperator|collector', unless: 'average|mean\b|training|total|combined|senior|shift',
  says: ['logged|median|experience|clocked|accumulated|under (?:their|the) belt']}
- {key: pilot_hours, dimension: hours, says: ['pilot|trial'], unless: 'after the (?:pilot|trial)|within \d+ ?(?:h|hours?)\b|full order|production order|reject'}
- {key: rejection_hours, dimension: hours, allows: [past, floor], about: *rejected,
  says: ['program|project|engagement|contract|campaign|across|out of|of (?:the )?\d|job\b|n ?='], unless: 're-?collect|\d+ hours (?:were )?rejected'}
- {key: pilot_hours, dimension: hours, weak: true, about: 'pilot|trial', says: ['size|covers?|scope|volume|consists'], unless: 'full|production|total'}

- {key: camera_rate, dimension: frames}
- {dimension: rate, says: ['imu|inertial|force|torque|tactile|audio|hand pose|mains']}
- {key: control_rate, dimension: rate, says: ['control|joint|action|command|proprio|state|servo|teleop|arm\b|robot|policy']}
- {key: camera_rate, dimension: rate, says: ['camera|video|rgb|frame|image']}
- {key: camera_height, dimension: pixels, unless: 'error|reproject|wide|width|depth (?:at|is|map)|thumbnail|preview'}
- {key: camera_count, dimension: cameras, unless: '\d (?:wrist|overhead|head|scene|depth|spare|extra|additional|external)|security|cctv|in stock|in total across'}
- {key: rig_count, dimension: rigs, unless: 'spare|worldwide|company-wide|more rigs|additional|add\b|pilot|(?:our|total|global) fleet|(?:have|operate|run|own) a fleet|in total|overall'}
- {key: shifts, dimension: shifts, unless: '(?:per|a) week'}
- {key: label_sample, dimension: labels, allows: [past], about: 'audit|accura|re-?label|independent', unless: 'per (?:hour|day|week)'}
- {key: label_sample, dimension: count, allows: [past], says: ['audit', 'size|sample']}

- {key: egress_price, dimension: money, per: [tb, gb], says: ['egress|transfer|download|bandwidth|data out|outbound']}
- {dimension: money, per: [tb, gb, other]}
- {dimension: money, says: ['total (?:contract|order|project|value|estimate)|insur|liabil|revenue|raised|wage|salar|operators? (?:are paid|earn)|minimum (?:order|spend|commit)|budget|penalt|rush|expedit|overtime|travel|consult|(?<!recurring )engineer|surcharge|re-?collect|cancel|exclusivity|(?:blended|effective) (?:rate|cost|price)']}
- {key: setup_fee, dimension: money, per: [''], says: ['set-?up|set up|onboarding|mobili[sz]ation|nre\b|start-?up|commissioning|installation|implementation|integration|tooling|non-?recurring|initial (?:cost|fee)|kick-?off'], unless: 'waive'}
- {key: pilot_price, dimension: money, per: [''], says: ['pilot|trial']}
- {key: setup_fee, dimension: money, per: [''], says: ['one[- ](?:off|time)|(?:charged|paid|payable|billed) once'], not_about: 'pilot|trial', unless: 'waive'}
- {dimension: money, says: ['pilot|trial'], unless: 'after the (?:pilot|trial)'}
- {key: mask_rate, dimension: money, per: &hourly [raw, usable, hour, minute, ''], says: ['mask|contact (?:label|annot|event|point)']}
- {key: subtask_rate, dimension: money, per: *hourly, says: ['sub-?task|sub-?step|(?:temporal|action|step|phase|skill) (?:segment|boundar)|segments\b']}
- {key: language_rate, dimension: money, per: *hourly, says: ['language|caption|narration|instruction|text (?:label|annot|descr)|(?:task|episode) descr']}
- {key: qa_rate, dimension: money, per: [raw, hour, ''], says: ['qa\b(?!-passed)|checking|qc\b|quality (?:assurance|control|review|check)|review\b|validation|inspection|curation']}
- {dimension: money, says: ['annotat|label|segment|storage|hosting|convers|qa\b(?!-passed)']}
- {dimension: money, says: ['adds?\b|add-on|extra\b|additional|optional|premium|uplift|on top|weekend|night|holiday']}
- {key: capture_rate_simple, dimension: money, per: &capture [raw, usable, hour, minute, episode, ''], says: ['simple|basic|easy|low[- ]complexity']}
- {key: capture_rate, dimension: money, per: *capture, says: ['standard|medium|regular|moderate']}
- {key: capture_rate_complex, dimension: money, per: *capture, says: ['complex|dexterous|advanced|difficult|hard(?:er)?\b|contact-rich']}
- {key: capture_rate, dimension: money, per: [raw, usable, hour, minute, episode], says: ['captur|collect|teleop|recording|demonstration|acquisition']}
- {key: capture_rate, dimension: money, per: [''], says: ['^\W*(?:data )?(?:captur|collect|teleop|recording)[^:]*:'], unless: 'total|amount'}
- {key: capture_rate, dimension: money, per: [raw, usable, episode], weak: true, not_about: 'pilot', unless: 'depth|tactile|force|audio|licen[cs]|total|works out'}
- {key: capture_rate, dimension: money, per: [hour], weak: true, says: ['(?:our|the|base|hourly) (?:rate|price)|we (?:charge|bill|quote)|you (?:would |will )?pay|^(?:price|rate)'], not_about: 'pilot|annotat|label'}
- {key: pilot_price, dimension: money, per: [''], weak: true, about: 'pilot|trial', says: ['price|cost|fee|for \D{0,4}\d|flat|fixed']}

# For each key, the first rule that fits a sentence picks the option. Without a value it picks none.
choices:
- {key: recollection_payer, says: ['\d ?(?:%|per ?cent)|threshold']}
- {key: recollection_payer, value: The buyer, unless: &denied 'not\b|never|n''t',
  says: [&recollect 're-?collect|re-?record|re-?shoot|re-?captur|replac\w+ (?:\w+ )?(?:rejected|failed)', '(?:your|buyer''s|customer''s|client''s) (?:cost|expense)|(?:billed|charged) (?:at|to)|billable']}
- {key: recollection_payer, value: The vendor for all, unless: *denied,
  says: [*recollect, 'our (?:own )?(?:cost|expense)|free\b|no (?:extra |additional )?(?:cost|charge)|we pay|on us\b']}
- {key: egress_payer, value: The vendor, unless: *denied,
  says: [&egress 'egress|data transfer', 'we (?:pay|cover|absorb|bear)|our (?:cost|expense)|free\b|(?:egress|transfer)\W+(?:\w+ ){0,2}included|no (?:\w+ )?(?:charge|fee|cost)|on us\b']}
- {key: egress_payer, value: The buyer, unless: *denied,
  says: [*egress, '(?:you|buyer|customer|client) pays?|your (?:cost|expense|account)|passed (?:on|through)|(?:billed|charged|paid|borne) (?:to|by) (?:you|the (?:buyer|customer|client))']}
- {key: consent_records, value: For each person and episode, unless: *denied,
  says: ['consent', '(?:each|every|per)[- ](?:person|operator|participant|individual)', '(?:each|every|per|and)[- ](?:episode|recording)']}
- {key: consent_records, value: In a general policy only, unless: *denied, says: ['consent', '(?:general|blanket|company|standard) (?:\w+ )?policy']}
- {key: reuse_rights, says: ['except|other than|apart from|save for|unless']}
- {key: reuse_rights, value: Resale after an exclusive period, unless: *denied, says: ['exclusiv', 'after|then\b', 'resell|resale|licen[cs]e (?:it|the data) to']}
- {key: reuse_rights, value: Internal quality checks only, says: ['retain|keep|use\b', 'only|solely', 'internal (?:quality|qa|qc)']}
- {key: reuse_rights, value: None, says: ['(?:retain|keep|reserve) no (?:\w+ )?rights|(?:not|never) (?:reuse|re-use) or resell']}
- {key: pilot_offered, value: 'No', says: ['(?:do not|don''t|cannot|can''t|unable to) (?:offer|run|do|provide) (?:a |any )?(?:paid )?(?:pilot|trial)|no (?:paid )?pilots? (?:is|are) offered|pilot(?: offered)?: no\b']}
- {key: pilot_offered, value: 'Yes', unless: *denied, says: ['(?:offer|propose|happy to (?:run|do)|will (?:run|record)) an? (?:paid )?pilot|pilot(?: offered)?: yes']}

lists:
  delivery_format: {LeRobot: 'le ?robot', RLDS/TFDS: 'rlds|tfds', HDF5: 'hdf5', Zarr: 'zarr', MCAP: 'mcap',
    rosbag1: 'rosbag ?1|ros ?1 bag', rosbag2: 'rosbag ?2|ros ?2 bag', Our own format only: 'only in our (?:own|proprietary)|proprietary format only'}
  streams: {RGB video: 'rgb|colou?r (?:video|image)|video', Depth: 'depth|rgb-?d', Joint states: 'joint (?:state|position|angle)|propriocep',
    Actions: 'actions?\b|commands', Gripper state: 'gripper', Force and torque: 'force|wrench', Tactile: 'tactile',
    Hand pose: 'hand (?:pose|track|keypoint)', Inertial: 'imu\b|inertial', Audio: 'audio', Language labels: 'language|narration'}
