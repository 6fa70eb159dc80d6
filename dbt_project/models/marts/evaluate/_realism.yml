version: 2

models:
  - name: realism
    description: One row per scenario in the fitted world and fact, simulated beside real. Only the first scenario is meant to agree.
    columns:
      - name: scenario
        data_type: varchar
        description: As in sim.scenarios.
      - name: fact
        data_type: varchar
        description: The manual's page on the world defines each.
      - name: real
        data_type: double
        description: In the data, over as many of its last days as a run has steps; or the target. Null if the data cannot tell.
      - name: real_low
        data_type: double
        description: The lowest over up to four such stretches of the data, back to back.
      - name: real_high
        data_type: double
        description: The highest over them.
      - name: simulated
        data_type: double
        description: The mean over seeds. Null if the runs are too small or short to tell.
      - name: is_target
        data_type: boolean
        description: Whether real comes from [targets]. Agreement is then no evidence.
      - name: is_tuned
        data_type: boolean
        description: Whether the world was moved toward this fact, or is built from it. Agreement then shows only that it can be had.
      - name: is_close
        data_type: boolean
        description: Whether simulated is within 20% of the span from real_low to real_high, or 10% of a target.
