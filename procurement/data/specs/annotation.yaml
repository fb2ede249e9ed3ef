format: tengate-spec/1
title: Annotation only
summary: Labels for recordings that you already own. The vendor records nothing.
needs_actions: false
sections:
- heading: Intended use
  text: >-
    Filtering our own teleoperated episodes by success, and conditioning a policy on language and
    subtasks. A wrong success label puts a failure into training, so it matters most.
- heading: Source data
  text: >-
    We supply LeRobot episodes of 20 to 90 seconds from a single arm, with a wrist camera and a
    fixed camera at 30 fps. Labellers see both views in sync, with the gripper's state. Leave the
    recordings unchanged: labels refer to them by episode and frame number.
- heading: Passes
  text: |-
    - Success, on every episode: success, failure or unclear, by the test that we give for its task, judged on the last frame.
    - Language, on every episode: one imperative sentence that names the object and where it goes.
    - Subtasks, on a quarter of the hours: reach, grasp, lift, move and release, without gaps. A boundary is right within three frames.

    Use version 1 of our taxonomy and labelling guide. A change to either is a new version, recorded with each label.
  requirements:
  - {key: streams, label: Streams, comparison: all_of, options: [Language labels], verified_by: Schema of the pilot delivery}
- heading: Quality
  text: >-
    Two people label a tenth of the episodes independently, and a third settles disagreements.
    Say which labels a model proposed. We mix in items whose answer we know, unmarked.
  requirements:
  - {key: label_accuracy, label: Label accuracy, comparison: at_least, value: 97, unit: "%", verified_by: Blind relabelling of a 5% sample that we draw}
  - {key: label_agreement, label: Agreement on success labels, comparison: at_least, value: 90, unit: "%", verified_by: The twice-labelled tenth}
- heading: Volume and schedule
  text: Return labels weekly, and finish within 10 weeks of receiving the data.
  requirements:
  - {key: usable_hours, label: Labelled hours, comparison: at_least, value: 2000, unit: hours, verified_by: Sum of accepted lots}
  - {key: weekly_hours, label: Labelled hours per week, comparison: at_least, value: 200, unit: hours, level: preferred, verified_by: Dates of accepted lots}
- heading: Coverage and splits
  text: >-
    Spread every task and site over several labellers, and name the labeller (by pseudonym) with
    each label. Our held-out site is labelled twice throughout.
- heading: Rights
  text: >-
    We own the recordings and the labels. Neither may be used to train the vendor's models, or be
    passed to a subcontractor or an outside model service without our written consent.
- heading: Delivery
  text: >-
    Work from our bucket, in the region named in the contract; we pay egress. Return labels with a
    SHA-256 manifest, and erase all copies 30 days after acceptance.
  requirements:
  - {key: delivery_format, label: Format, comparison: one_of, options: [LeRobot], verified_by: The pilot delivery opens as delivered}
