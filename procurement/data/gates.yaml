format: tengate-gates/1
gates:
- number: 1
  title: Fit to use
  question: Does the data suit the model, tasks, robot and sensors in the spec, and is the vendor frank about the uses that it does not suit?
  evidence: [A statement of intended and unsuitable uses, A description of what the set includes and omits]
  level: required
- number: 2
  title: Capture quality
  question: When we open the sample files, do the cameras, resolution, frame timing, clock and lens calibration match what was stated?
  evidence: [A list of the capture hardware, Technical metadata of sample files, Calibration files with their dates]
  level: required
- number: 3
  title: Robot streams
  question: Could a policy be trained on the actions? We need a named robot, joint and gripper state, a documented command space and rate, and evidence that the streams are calibrated and in sync.
  evidence: [The stream schema and the robot's kinematics, Two episodes exactly as recorded, The measured control rate]
  level: required
- number: 4
  title: Labels
  question: Do we know who made the labels and by which rules, how far labellers agree, and the error rate that an independent audit found?
  evidence: [The labelling guide with its version, Results of an independent audit, Agreement between labellers]
  level: preferred
- number: 5
  title: Coverage
  question: Are the hours spread widely enough across sites, operators, tasks, objects and conditions, with failures and recoveries among them?
  evidence: [Hours by each of those axes as computed from the metadata]
  level: required
- number: 6
  title: Split design
  question: Can we hold out a test set on our chosen axis without leakage, and do we know who else has received this data?
  evidence: [The fields that identify site and operator and scene, The proposed splits, A list of earlier sales and releases]
  level: required
- number: 7
  title: Provenance
  question: If we pick any episode, can the vendor show its recorder, place, date and owner, and each step by which they came to be allowed to sell it?
  evidence: [Origin records for episodes that we choose, Licences for any public material]
  level: required
- number: 8
  title: Permissions
  question: Have those who appear in the data consented both to its use for training and to its transfer to us? Have bystanders, third-party content and confidential material been dealt with?
  evidence: [Consent records with the names removed, The rules for exclusion and redaction]
  level: required
- number: 9
  title: Format and handling
  question: Can our tools read the delivery and show that nothing is missing? Are its transfer, storage, access and deletion under control?
  evidence: [A file manifest with checksums, Loading instructions, The procedure for transfer and storage and deletion]
  level: required
- number: 10
  title: Documentation
  question: Does a datasheet already exist, covering the purpose, method, contents and weaknesses of the set?
  evidence: [The datasheet with its known faults and revision history]
  level: preferred
