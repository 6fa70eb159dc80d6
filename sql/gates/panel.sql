select
    (select count(*) from panel.answers)
        - (select count(*) from (select distinct respondent_id, wave, question from panel.answers)) as repeated,
    (select count(*) from panel.questions where role = 'open') as open_columns,
    (select string_agg(question, ', ' order by position) from panel.questions where role = 'open') as open_names,
    (select count(*) from clean.rejects where kind = 'codebook') as unmatched,
    (select count(*) from clean.rejects where kind = 'panel' and reason <> 'forgotten') as other_waves,
    (select count(*) from panel.respondents where first_answers + second_answers = 0) as only_interviewed
