version: 2

models:
  - name: int_item_steps
    description: One row per current run, step and item shown in it.
    data_tests:
      - relationships:
          name: item_steps_refer_to_cohort
          arguments: {column_name: creator_id, to: "source('sim', 'cohort')", field: creator_id}
