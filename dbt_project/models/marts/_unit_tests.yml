unit_tests:
  - name: only_scored_respondents_are_published
    model: predictions
    given:
      - input: source('results', 'predictions')
        rows:
          - {topic: guns, respondent_id: "1"}
          - {topic: guns, respondent_id: "2"}
          - {topic: economy, respondent_id: "1"}
      - input: ref('folds')
        rows:
          - {topic: guns, respondent_id: "1", is_scored: true}
          - {topic: guns, respondent_id: "2", is_scored: false}
    expect:
      rows:
        - {topic: guns, respondent_id: "1"}

  - name: doubled_gaps_are_exaggerated_twofold_and_noise_is_no_gap
    model: subgroup_gaps
    given:
      - input: ref('subgroup_shares')
        format: csv
        rows: |
          variable,option,effective_size,actual_share,simulated
          party,1,1e18,0.375,0.25
          party,1,1e18,0.625,0.75
          race,1,1e18,0.375,0.5625
          race,1,1e18,0.625,0.4375
          age,1,10,0.375,0.25
          age,1,10,0.625,0.75
    expect:
      rows:
        - {variable: party, exaggeration: 2, slope: 2}
        - {variable: race, exaggeration: 0.5, slope: -0.5}
        - {variable: age, exaggeration: null, slope: null}
