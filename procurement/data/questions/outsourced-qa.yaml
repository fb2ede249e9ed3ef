format: tengate-questions/1
title: Outsourced QA
summary: Six things to have in writing. With any one missing, you cannot verify the QA that you pay for.
questions:
- key: qa_checks
  title: Catalogue of checks
  text: List every check that you run, and say whether it runs on each episode or on a sample.
  criteria: [data_quality, annotation]
  gates: [2]
  parts:
  - {key: qa_check_count, label: Checks that run on every episode, kind: number}
  - {key: qa_catalogue, label: The catalogue, kind: file}
- key: qa_thresholds
  title: Thresholds
  text: At which value does each check reject an episode?
  criteria: [data_quality, calibration]
  gates: [2, 3]
  parts:
  - {key: qa_sync_limit, label: Largest camera offset that passes, kind: number, unit: ms}
  - {key: qa_dropped_limit, label: Largest share of dropped frames that passes, kind: percentage}
  - {key: qa_other_limits, label: The other thresholds, kind: text}
- key: qa_review
  title: Review rate
  text: What share of the hours does a person watch, apart from those that a check has flagged?
  criteria: [annotation]
  gates: [4]
  parts:
  - {key: qa_review_share, label: Hours watched, kind: percentage}
  - {key: qa_review_draw, label: How they are drawn, kind: text}
- key: qa_audit
  title: Audited success labels
  text: How accurate were your success labels when somebody independent last audited them? We look for 95% or more.
  criteria: [annotation]
  gates: [4]
  parts:
  - {key: qa_success_accuracy, label: Audited accuracy, kind: percentage}
  - {key: qa_audit_report, label: The audit's report, kind: file}
- key: qa_yield
  title: Stated yield
  text: What share of the hours passes your QA, and will you report that figure with each lot?
  criteria: [data_quality]
  parts:
  - {key: qa_yield, label: Hours that pass, kind: percentage}
  - {key: qa_yield_reported, label: Reported with each lot, kind: yes_no}
- key: qa_reaudit
  title: Right to re-audit
  text: Will the contract let us check any lot again ourselves, with the episodes that you rejected?
  criteria: [data_quality, pilot_terms]
  parts:
  - {key: qa_reaudit, label: We may re-audit, kind: yes_no}
  - {key: qa_reaudit_window, label: Time after delivery in which we may, kind: number, unit: days}
