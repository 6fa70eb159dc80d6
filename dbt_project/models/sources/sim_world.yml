version: 2

sources:
  - name: sim
    config:
      meta: {stage: simulate, reads: [sim.simulations]}
    schema: sim
    tables:
      - name: world_draws
        description: One row per run in the fitted world and parameter that its seed drew.
        columns:
          - name: run_id
            data_type: varchar
            description: The run, as in sim.runs.
          - name: step
            data_type: integer
            description: Always 1.
          - name: parameter
            data_type: varchar
            description: As in models.world.
          - name: value
            data_type: double
            description: The value drawn. Scenarios with one seed draw alike.

      - name: facts
        description: One row per run in the fitted world and fact that can be set beside the real data.
        columns:
          - name: run_id
            data_type: varchar
            description: The run, as in sim.runs.
          - name: step
            data_type: integer
            description: The last step.
          - name: fact
            data_type: varchar
            description: As in eval.realism.
          - name: real
            data_type: double
            description: Over as many of the real data's last days as the run has steps; null if the data cannot tell.
          - name: real_low
            data_type: double
            description: The lowest over up to four such stretches of the real data, back to back.
          - name: real_high
            data_type: double
            description: The highest over them.
          - name: simulated
            data_type: double
            description: Null if the run is too small or short to tell.
