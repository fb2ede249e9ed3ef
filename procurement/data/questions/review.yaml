format: tengate-questions/1
title: Human review
summary: Five questions for a purchase in which the labels matter as much as the recordings.
questions:
- key: review_depth
  title: Depth of review
  text: What share of the labels does a person check, and which classes get more than that?
  criteria: [annotation]
  gates: [4]
  parts:
  - {key: review_share_ordinary, label: Ordinary scenes checked, kind: percentage}
  - {key: review_share_hard, label: "Rare, failed and contact-rich episodes checked", kind: percentage}
  - {key: review_by_class, label: Share and number of passes for each class, kind: text}
- key: agreement
  title: Agreement
  text: When two of your reviewers label the same items without conferring, how often do they agree?
  criteria: [annotation]
  gates: [4]
  parts:
  - {key: label_agreement, label: Agreement on success labels, kind: percentage, requirement: label_agreement}
  - {key: agreement_sample, label: Items labelled twice, kind: number}
  - {key: agreement_worst, label: The class with the least agreement and its figure, kind: text}
- key: drift
  title: Reviewer drift
  text: How would you notice that a reviewer's judgement had shifted halfway through a batch, and how soon?
  criteria: [annotation, operators]
  gates: [4]
  parts:
  - {key: gold_share, label: Unmarked items with a known answer, kind: percentage}
  - {key: drift_interval, label: Time between checks of each reviewer, kind: number, unit: days}
  - {key: drift_response, label: What happens to their earlier labels, kind: text}
- key: taxonomy
  title: Taxonomy versions
  text: Does each label record the version of the taxonomy under which it was made? What happens to old labels when that changes?
  criteria: [annotation, format]
  gates: [4, 10]
  parts:
  - {key: taxonomy_recorded, label: Each label names its version, kind: yes_no}
  - {key: taxonomy_change, label: After a change old labels are, kind: choice, options: [Redone at the vendor's cost, Redone at the buyer's cost, Mapped to the new version, Left as they are]}
- key: label_licence
  title: Licence for the labels
  text: May we train and sell models on these labels? Name any model or dataset that proposed them, with its terms.
  criteria: [licensing]
  gates: [7]
  parts:
  - {key: labels_commercial, label: Commercial use is allowed, kind: yes_no}
  - {key: label_sources, label: Models and datasets used and their terms, kind: text}
