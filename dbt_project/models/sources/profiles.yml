version: 2

sources:
  - name: profiles
    config:
      meta: {stage: profiles, reads: [small_youtube.creators, small_youtube.items]}
    schema: profiles
    tables:
      - name: creators
        description: One row per sampled creator, profiled with the model in the llm settings.
        columns:
          - name: creator_id
            data_type: varchar
            description: The creator's channel id.
          - name: social_identity
            data_type: varchar
            description: Who the creator is to its audience.
          - name: intrinsic_motivation
            data_type: varchar
            description: Why it creates.
          - name: motivation
            data_type: varchar
            description: profit or sharing; null unless a model said.
          - name: model
            data_type: varchar
            description: The model that wrote the profile; none if it holds statistics only.
          - name: written_by
            data_type: varchar
            description: llm; statistics where no model was asked; fallback where the model gave no valid reply.
          - name: fallback_reason
            data_type: varchar
            description: What was wrong with the model's reply.

      - name: by_model
        description: One row per creator and model in use, since a scenario may name its own model.
        columns:
          - name: requested_model
            data_type: varchar
            description: The model in the settings, with any revision, temperature or token limit that is not the default.
          - name: creator_id
            data_type: varchar
            description: The creator's channel id.
          - name: social_identity
            data_type: varchar
            description: Who the creator is to its audience.
          - name: intrinsic_motivation
            data_type: varchar
            description: Why it creates.
          - name: motivation
            data_type: varchar
            description: profit or sharing; null unless a model said.
          - name: model
            data_type: varchar
            description: The model that wrote the profile; none if it holds statistics only.
          - name: written_by
            data_type: varchar
            description: llm; statistics where no model was asked; fallback where the model gave no valid reply.
          - name: fallback_reason
            data_type: varchar
            description: What was wrong with the model's reply.

      - name: viewers
        config:
          meta: {reads: [small_youtube.users, small_youtube.interactions]}
        description: One row per user that a recagent viewer stands for, and model in use.
        columns:
          - name: user_id
            data_type: varchar
            description: As in small_youtube.users.
          - name: interests
            data_type: varchar
            description: What it is interested in.
          - name: traits
            data_type: varchar
            description: Its character; null for a fallback.
          - name: role
            data_type: varchar
            description: watcher, explorer, critic, chatter or poster; null for a fallback.
          - name: requested_model
            data_type: varchar
            description: As in profiles.by_model.
          - name: model
            data_type: varchar
            description: The model that wrote the profile; none if it holds statistics only.
          - name: written_by
            data_type: varchar
            description: llm; or fallback where the model gave no valid reply.
          - name: fallback_reason
            data_type: varchar
            description: What was wrong with the model's reply.

      - name: expert_notes
        description: One row per agent, model and expert, for the scenarios that set expert_notes. A model plays each expert.
        columns:
          - name: agent_id
            data_type: varchar
            description: A creator_id or a user_id.
          - name: role
            data_type: varchar
            description: creator or viewer.
          - name: requested_model
            data_type: varchar
            description: As in profiles.by_model.
          - name: expert
            data_type: varchar
            description: Whose note it is. Null, in a single row, where the model gave no valid reply.
          - name: note
            data_type: varchar
            description: What that expert infers from the agent's latest items.
          - name: fallback_reason
            data_type: varchar
            description: What was wrong with the model's reply.
