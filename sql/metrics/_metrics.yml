# Each metric has an entry here, and a NAME.sql beside this file that selects run_id, period and
# value. It may read the tables of sql/evaluation/windows.sql, and a run's value must not depend on
# other runs. Metrics are shown in this order.
#
# unit       count, share, bits, hours or number
# direction  higher or lower, whichever is better
# range      the lowest and highest value that the gate lets through: a number, SQL or null
# only_if    a column of private.stg_runs. Unless it is true of some run, or [decision] names the
#            metric, it is left out.

user_welfare:
  label: Watches
  meaning: All watches after the warm-up.
  side: viewers
  unit: count
  direction: higher
  range: [0, null]

watch_time:
  label: Watch time
  meaning: Hours watched. The paper world has no durations, so it is undefined there.
  side: viewers
  unit: hours
  direction: higher
  range: [0, null]
  only_if: is_fitted

active_viewers:
  label: Active viewers
  meaning: Viewers who visit in a step, on average.
  side: viewers
  unit: count
  direction: higher
  range: [0, (select max(viewers) from private.stg_runs)]
  only_if: is_fitted

click_rate:
  label: Click rate
  meaning: >-
    Watches per item shown. It is a result, unlike the setting simulation.click_rate, which is the
    chance of watching an item picked at random.
  side: viewers
  unit: share
  direction: higher
  range: [0, 1]

genre_diversity:
  label: Genres seen
  meaning: Entropy of the genres shown to a viewer, in bits; the mean over viewers.
  side: viewers
  unit: bits
  direction: higher
  range: [0, &most_bits "(select log2(greatest(count(distinct genre), 1)) from sim.items)"]

viewer_retention:
  label: Viewer retention
  meaning: The share of viewers who stay from the end of the warm-up to the end.
  side: viewers
  unit: share
  direction: higher
  range: [0, 1]
  only_if: viewers_can_leave

relevance_lost:
  label: Relevance lost
  meaning: The share of the ranker's own score that re-ranking gave up.
  side: viewers
  unit: share
  direction: lower
  range: [0, 1]

uploads:
  label: Uploads
  meaning: Items made after the warm-up.
  side: creators
  unit: count
  direction: higher
  range: [0, null]
  only_if: is_fitted

active_creators:
  label: Active creators
  meaning: >-
    Creators with an upload in the last 30 days, at the end. In the paper world, those who have not left.
  side: creators
  unit: count
  direction: higher
  range: [0, null]
  only_if: is_fitted

new_creators:
  label: New creators
  meaning: Creators who join after the warm-up. In the paper world nobody does.
  side: creators
  unit: count
  direction: higher
  range: [0, null]
  only_if: is_fitted

creator_retention:
  label: Creator retention
  meaning: Of the creators active at the end of the warm-up, the share who are at the end.
  side: creators
  unit: share
  direction: higher
  range: [0, 1]

exposure_gini:
  label: Exposure Gini
  meaning: >-
    0 if creators are shown equally, near 1 if one gets all. In the fitted world, creators with no
    item to show are left out.
  side: creators
  unit: number
  direction: lower
  range: [0, 1]

exposure_merit_gini:
  label: Merit Gini
  meaning: >-
    The Gini of exposure over merit, which is a creator's real interactions per item times its rate
    of making items.
  side: creators
  unit: number
  direction: lower
  range: [0, 1]

worst_off_exposure:
  label: Worst-off exposure
  meaning: The share of exposures that the least shown fifth of creators get.
  side: creators
  unit: share
  direction: higher
  range: [0, 0.2]

supply_diversity:
  label: Genres made
  meaning: Entropy of the genres that creators make, in bits.
  side: creators
  unit: bits
  direction: higher
  range: [0, *most_bits]
