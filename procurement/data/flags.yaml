format: tengate-flags/1
flags:
- {key: hidden_prices, title: Prices only after a sales call, ends: true, why: An offer without a rate card cannot be compared or held to its price.}
- {key: no_pilot, title: No paid pilot, ends: true, why: You could not measure any claim before committing to the whole order.}
- {key: proprietary_format, title: Proprietary format only, ends: true, why: You would depend on the vendor to read data that you have paid for.}
- {key: no_consent_records, title: No consent records, ends: true, why: You could not show that you may train on the data.}
- {key: broad_reuse, title: Broad reuse rights, ends: true, why: "Your tasks, and your test set, could be sold to anybody."}
- {key: no_buyer_sample, title: You cannot pick the sample, why: A sample that the vendor picks shows its best work.}
- {key: withheld_documents, title: Licence or datasheet withheld until the sale, why: You would learn the limits of the data after paying for it.}
- {key: headline_volume, title: Volume only as a headline figure, why: Nothing shows how the total is made up or reached.}
- {key: unnamed_robot, title: "Robot, commands or rate not named", why: Actions mean nothing without them.}
- {key: general_consent, title: Origin or consent asserted without records, why: A policy does not show what any one person agreed to.}
- {key: blurring_for_consent, title: Blurring offered in place of consent, why: People whose faces are hidden have still not agreed.}
