anchors:
  - &respondent_id {name: respondent_id, description: "The respondent's id in the data file, as text."}
  - &topic {name: topic, description: The question that is predicted.}
  - &variable {name: variable, description: "The codebook's name for a backstory variable or topic."}

models:
  - name: stg_answers
    description: The survey file in long form, one row per respondent and survey column.

  - name: responses
    description: Labelled answers, one row per respondent in the data file and variable or topic.
    data_tests:
      - unique_rows:
          name: one_response_per_respondent_and_variable
          arguments: {columns: [respondent_id, variable]}
      - every_row:
          name: each_response_is_labelled_or_missing
          arguments: {holds: (label is null) != (missing_reason is null)}
    columns:
      - *respondent_id
      - *variable
      - {name: code, description: "The survey's own code; NULL for a blank."}
      - {name: option, description: "For a topic, the option that the code is recoded to, from 1."}
      - {name: label, description: "The answer in words; NULL when missing."}
      - {name: missing_reason, description: "Why there is no answer; NULL when there is one."}

  - name: variables
    description: The codebook's items, one row per backstory variable and topic of the study.
    columns:
      - *variable
      - {name: position, description: "Place in the codebook, which backstories and forests follow."}
      - {name: survey_column, description: The column in the data file.}
      - {name: is_topic, description: "True for a topic, false for a backstory variable."}
      - {name: variable_group, description: "The group that pools are made of; NULL for a topic."}
      - {name: is_numeric, description: "Whether the code is a quantity, such as an age."}

  - name: options
    description: The answer choices after recoding, one row per topic and option.
    data_tests:
      - unique_rows:
          name: one_label_per_option
          arguments: {columns: [topic, option]}
    columns:
      - *topic
      - {name: option, description: "The option's number in the prompt, from 1."}
      - {name: option_label, description: The option in words.}

  - name: respondents
    description: Who is in the sample, one row per respondent in the data file.
    data_tests:
      - unique_rows:
          name: one_row_per_respondent
          arguments: {columns: [respondent_id]}
    columns:
      - *respondent_id
      - {name: exclusion, description: "Why the codebook leaves this respondent out; else NULL."}
      - {name: has_backstory, description: Whether every backstory variable is answered.}
      - {name: weight, description: "The survey weight; NULL without one."}
      - {name: stratum, description: "The design's stratum; NULL without one."}
      - {name: unit, description: "The sampling unit within the stratum; NULL without one."}
      - {name: is_eligible, description: "Not excluded, and with a complete backstory."}
      - {name: position, description: "Rank by id, the order in which folds are drawn."}

  - name: int_topic_samples
    description: Each topic's sample with its recoded answer, one row per topic and respondent.
    data_tests:
      - unique_rows:
          name: one_answer_per_topic_and_respondent
          arguments: {columns: [topic, respondent_id]}

  - name: sample_attrition
    description: How many respondents remain, one row per topic and filter step.
    columns:
      - *topic
      - {name: step_number, description: The order in which the filters apply.}
      - {name: step, description: What the remaining respondents have in common.}
      - {name: respondents, description: How many remain after this step.}

  - name: int_subgroup_members
    description: >-
      Subgroups by answer, or by quartile for a numeric variable; one row per eligible respondent
      and backstory variable.
