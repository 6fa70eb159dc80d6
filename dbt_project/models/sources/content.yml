version: 2

sources:
  - name: content
    schema: models
    config:
      meta: {stage: sample, reads: [clean.videos]}
    tables:
      - name: item_vectors
        description: One row per video that has a vector from the model in [content], or one of your own. Empty where vectors come from titles and tags alone.
        columns:
          - name: video_id
            data_type: varchar
            description: As in clean.videos.
          - name: vector
            data_type: double[]
            description: Reduced to 32 dimensions, centred and of unit length.
