version: 2

sources:
  - name: panel
    config:
      meta: {stage: clean, reads: []}
    schema: panel
    tables:
      - name: respondents
        description: One row per respondent with answers or an interview.
        columns:
          - name: respondent_id
            data_type: varchar
            description: As in the panel's files, or a transcript's name.
          - name: first_answers
            data_type: integer
            description: Answers in the first wave, demographics included.
          - name: second_answers
            data_type: integer
            description: Answers in the second wave.
          - name: passages
            data_type: integer
            description: Passages of their interviews.

      - name: questions
        description: One row per column of the panel, apart from respondent_id and wave, and per computed score and new question.
        columns:
          - name: question
            data_type: varchar
            description: The column's header.
          - name: position
            data_type: integer
            description: Its place, from 1.
          - name: role
            data_type: varchar
            description: question, demographic, ignored (by the settings) or open (too many different answers). The last two are not loaded.
          - name: wording
            data_type: varchar
            description: From the codebook, or else the header.
          - name: options
            data_type: varchar[]
            description: For a question, the codebook's options, or else the first wave's answers. For a number, the points of its range that an agent chooses among.
          - name: question_group
            data_type: varchar
            description: The questions of a group are held out together.
          - name: kind
            data_type: varchar
            description: choice or number.
          - name: option_values
            data_type: double[]
            description: Each option's number, for a number, an arm or an item. Otherwise empty.
          - name: anchors
            data_type: varchar
            description: A number's range, as an agent is told it.
          - name: experiment
            data_type: varchar
            description: The experiment of which it is an arm.
          - name: arm
            data_type: varchar
            description: control or treatment.
          - name: scale
            data_type: varchar
            description: The scale of which it is an item.
          - name: is_reversed
            data_type: boolean
            description: Whether the item counts the other way round.
          - name: origin
            data_type: varchar
            description: column, items (a score that is computed from them) or new (nobody has answered it).

      - name: answers
        description: One row per respondent, wave and column that they answered.
        columns:
          - name: respondent_id
            data_type: varchar
            description: As in the panel's files, or a transcript's name.
          - name: wave
            data_type: integer
            description: 1 or 2.
          - name: question
            data_type: varchar
            description: The column's header.
          - name: answer
            data_type: varchar
            description: As given, in one spelling for each option.

      - name: interviews
        description: 'One row per passage of an interview: a question with its answer, or a paragraph.'
        columns:
          - name: respondent_id
            data_type: varchar
            description: As in the panel's files, or a transcript's name.
          - name: position
            data_type: integer
            description: Its place among the respondent's passages, from 1.
          - name: text
            data_type: varchar
            description: The passage.
