sources:
  - name: raw
    schema: raw
    tables:
      - name: answers
        description: The survey file, a row per respondent and a column of codes per item in use.
      - name: respondents
        description: Each respondent's place in the survey design, where the file has one.
        columns:
          - {name: respondent_id, data_type: varchar}
          - {name: design_weight, data_type: double}
          - {name: design_stratum, data_type: varchar}
          - {name: design_unit, data_type: varchar}
      - name: items
        description: The codebook's variables and the study's topics.
        columns:
          - {name: variable, data_type: varchar}
          - {name: position, data_type: integer}
          - {name: survey_column, data_type: varchar}
          - {name: is_topic, data_type: boolean}
          - {name: variable_group, data_type: varchar}
          - {name: is_numeric, data_type: boolean}
      - name: codes
        description: Each code that the codebook lists, with its label, missing reason and recode.
        columns:
          - {name: variable, data_type: varchar}
          - {name: code, data_type: double}
          - {name: label, data_type: varchar}
          - {name: missing_reason, data_type: varchar}
          - {name: option, data_type: integer}
          - {name: option_label, data_type: varchar}
      - name: exclusions
        description: Codes that put a respondent outside the sample.
        columns:
          - {name: position, data_type: integer}
          - {name: survey_column, data_type: varchar}
          - {name: code, data_type: double}
          - {name: reason, data_type: varchar}
