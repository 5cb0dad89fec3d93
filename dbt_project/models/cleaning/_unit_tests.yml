unit_tests:
  - name: responses_are_labelled_recoded_or_missing
    model: responses
    given:
      - input: ref('stg_answers')
        rows:
          - {respondent_id: "1", survey_column: A, code: 42}
          - {respondent_id: "2", survey_column: A, code: -9}
          - {respondent_id: "1", survey_column: B, code: 5}
          - {respondent_id: "2", survey_column: B, code: null}
          - {respondent_id: "1", survey_column: UNUSED, code: 1}
      - input: source('raw', 'items')
        rows:
          - {variable: age, survey_column: A}
          - {variable: economy, survey_column: B}
      - input: source('raw', 'codes')
        rows:
          - {variable: age, code: -9, missing_reason: Refused}
          - {variable: economy, code: 5, label: Very bad, option: 3}
    expect:
      rows:
        - {respondent_id: "1", variable: age, label: "42", option: null, missing_reason: null}
        - {respondent_id: "2", variable: age, label: null, option: null, missing_reason: Refused}
        - {respondent_id: "1", variable: economy, label: Very bad, option: 3, missing_reason: null}
        - {respondent_id: "2", variable: economy, label: null, option: null, missing_reason: Blank}

  - name: only_exclusions_and_backstory_gaps_cost_eligibility
    model: respondents
    given:
      - input: source('raw', 'respondents')
        rows: [{respondent_id: "10"}, {respondent_id: "9"}, {respondent_id: "11"}]
      - input: source('raw', 'exclusions')
        rows: [{position: 0, survey_column: S, code: 2, reason: Panel}]
      - input: ref('stg_answers')
        rows:
          - {respondent_id: "9", survey_column: S, code: 2}
          - {respondent_id: "10", survey_column: A, code: 2}
      - input: ref('variables')
        rows: [{variable: age, is_topic: false}, {variable: economy, is_topic: true}]
      - input: ref('responses')
        rows:
          - {respondent_id: "9", variable: age}
          - {respondent_id: "10", variable: age}
          - {respondent_id: "10", variable: economy, missing_reason: Refused}
          - {respondent_id: "11", variable: age, missing_reason: Refused}
    expect:
      rows:
        - {respondent_id: "9", position: 1, exclusion: Panel, is_eligible: false}
        - {respondent_id: "10", position: 2, exclusion: null, is_eligible: true}
        - {respondent_id: "11", position: 3, exclusion: null, is_eligible: false}
