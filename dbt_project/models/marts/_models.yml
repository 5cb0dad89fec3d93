anchors:
  - &predictor
    name: predictor
    description: A baseline, a model's name, or that name with _calibrated.
  - &variables
    name: variables
    description: >-
      What the predictor is given: all, selected, one_per_group or none.
  - &topic
    name: topic
    description: The question that is predicted.
  - &pool
    name: pool
    description: The groups that the variables come from; NULL for a predictor that uses none.
  - &respondent_id
    name: respondent_id
    description: The respondent's id in the data file, as text.
  - &fold
    name: fold
    description: The cross-validation fold, from 0.
  - &is_scored
    name: is_scored
    description: Whether the predictors are scored on this respondent.
  - &variable
    name: variable
    description: A backstory variable.
  - &is_pinned
    name: is_pinned
    description: Whether study.yaml made the choice instead of the model.
  - &actual
    name: actual
    description: The option that the respondent chose, from 1.
  - &predicted
    name: predicted
    description: >-
      The paper's read-out: a seeded draw for models and random, else the likeliest option.
  - &probabilities
    name: probabilities
    description: By option, at temperature 1, summing to 1.
  - &option_mass
    name: option_mass
    description: A model's probability on the options before normalising; else NULL.
  - &readout
    name: readout
    description: >-
      How probabilities become answers: paper, mode or expected.
  - &weighting
    name: weighting
    description: none, or survey for design weights.
  - &metric
    name: metric
    description: >-
      f1, cramers_v or accuracy (higher is better); jsd, log_loss or brier (lower is better).
  - &estimate
    name: estimate
    description: The metric, averaged over folds; NULL where it is undefined.
  - &ci_low
    name: ci_low
    description: The lower end of the 95% interval.
  - &ci_high
    name: ci_high
    description: The upper end of the 95% interval.
  - &n
    name: n
    description: The number of respondents.
  - &interval
    name: interval
    description: The method behind the interval.
  - &noise_floor
    name: noise_floor
    description: The JSD that a perfect predictor would score on this sample.
  - &worth_people
    name: worth_people
    description: The size of the random human sample that is as close to the true shares.
  - &worth_low
    name: worth_low
    description: The lower end of the interval of worth_people.
  - &worth_high
    name: worth_high
    description: The upper end of the interval of worth_people.
  - &family
    name: family
    description: experiment_1 to experiment_4, or like_for_like.
  - &pool_choice
    name: pool_choice
    description: fixed, best (picked on the scored data) or held_out (picked on the other folds).
  - &opponent
    name: opponent
    description: The predictor that it is compared with.
  - &opponent_variables
    name: opponent_variables
    description: What the opponent is given.
  - &opponent_pool
    name: opponent_pool
    description: The opponent's pool.
  - &opponent_estimate
    name: opponent_estimate
    description: The opponent's metric.
  - &gain
    name: gain
    description: >-
      The paired difference, signed so that positive favours the predictor. The interval is its.
  - &is_significant
    name: is_significant
    description: Whether the gain's interval excludes 0.
  - &p_value
    name: p_value
    description: Two-sided, for a gain of 0.
  - &q_value
    name: q_value
    description: The p-value, adjusted for false discoveries over this table of comparisons.
  - &is_discovery
    name: is_discovery
    description: Whether the q-value is under 0.05.
  - &is_grid_complete
    name: is_grid_complete
    description: False when a best pool was picked while some of the study's pools were missing.
  - &held_out_estimate
    name: held_out_estimate
    description: The metric when each fold is scored with the pool picked on the others.
  - &held_out_ci_low
    name: held_out_ci_low
    description: The lower end of the held-out estimate's 95% interval.
  - &held_out_ci_high
    name: held_out_ci_high
    description: The upper end of the held-out estimate's 95% interval.
  - &pools_scored
    name: pools_scored
    description: How many pools the best was picked from.
  - &readable
    name: readable
    description: The share of written answers that name an option.
  - &agreement
    name: agreement
    description: The share of written answers that name the likeliest scored option.
  - &reversal_shift
    name: reversal_shift
    description: The share of answers that moves when the options are reversed (total variation).
  - &question_id
    name: question_id
    description: The name of the question's file in the study's questions folder.
  - &question
    name: question
    description: The question as it was asked.
  - &subgroup
    name: subgroup
    description: An answer to the variable, or a quartile of a numeric one.
  - &subgroup_position
    name: subgroup_position
    description: The order of the subgroups.
  - &option
    name: option
    description: The option's number in the prompt, from 1.
  - &option_label
    name: option_label
    description: The option in words.
  - &simulated
    name: simulated
    description: The mean of the predictor's probabilities.
  - &simulated_low
    name: simulated_low
    description: The simulated share less the model's measured error; NULL if none is measured.
  - &simulated_high
    name: simulated_high
    description: The simulated share plus the model's measured error; NULL if none is measured.
  - &humans_estimate
    name: humans_estimate
    description: The share among the real answers alone.
  - &humans_ci_low
    name: humans_ci_low
    description: The lower end of the 95% interval from the real answers alone.
  - &humans_ci_high
    name: humans_ci_high
    description: The upper end of the 95% interval from the real answers alone.
  - &n_answers
    name: n_answers
    description: The number of real answers used.
  - &effective_n
    name: effective_n
    description: The simple random sample that would be as precise as the estimate.
  - &humans_effective_n
    name: humans_effective_n
    description: The simple random sample that would be as precise as the real answers alone.
  - &note
    name: note
    description: Where the error range comes from, and what was left out.
  - &subject
    name: subject
    description: data, design, study, prompt, wording, package, or model and its name.
  - &name
    name: name
    description: What is recorded.
  - &value
    name: value
    description: Its value, as text.
  - &reason
    name: reason
    description: What is left out, and why.
  - &actual_share
    name: actual_share
    description: The share of respondents who chose the option.
  - &paper_share
    name: paper_share
    description: The share of the paper's read-out.
  - &exaggeration
    name: exaggeration
    description: >-
      The spread of simulated shares between subgroups over the real spread: above 1 exaggerates
      gaps, below 1 flattens them. NULL where real gaps are within sampling noise.
  - &slope
    name: slope
    description: >-
      Simulated gaps regressed on real ones: 1 follows them, 0 ignores them, below 0 reverses
      them.
  - &effective_size
    name: effective_size
    description: The subgroup's size after allowing for unequal weights (Kish).

models:
  - name: folds
    description: Each topic's sample, one row per topic and respondent.
    columns:
      - *topic
      - *respondent_id
      - *fold
      - *is_scored

  - name: variable_selections
    description: What each model chose to be told, one row per chosen variable.
    data_tests:
      - unique_rows:
          name: no_variable_is_chosen_twice
          arguments:
            columns: [predictor, variables, topic, pool, variable]
    columns:
      - *predictor
      - *variables
      - *topic
      - *pool
      - *variable
      - *is_pinned

  - name: predictions
    description: >-
      Out-of-fold predictions, one row per predictor, variables, cell and scored respondent.
    data_tests:
      - unique_rows:
          name: one_prediction_per_respondent
          arguments:
            columns: [predictor, variables, topic, pool, respondent_id]
      - every_row:
          name: probabilities_sum_to_one
          arguments:
            holds: abs(list_sum(probabilities) - 1) < 1e-6
      - every_row:
          name: the_prediction_is_an_option
          arguments:
            holds: predicted between 1 and len(probabilities)
    columns:
      - *predictor
      - *variables
      - *topic
      - *pool
      - *respondent_id
      - *fold
      - *actual
      - *predicted
      - *probabilities
      - *option_mass

  - name: metrics
    description: >-
      Scores with bootstrap intervals, one row per predictor, variables, cell, read-out, weighting
      and metric.
    data_tests:
      - unique_rows:
          name: one_estimate_per_metric
          arguments:
            columns: [predictor, variables, topic, pool, readout, weighting, metric]
      - every_row:
          name: intervals_are_ordered
          arguments:
            holds: ci_low is null or ci_low <= ci_high
    columns:
      - *predictor
      - *variables
      - *topic
      - *pool
      - *readout
      - *weighting
      - *metric
      - *estimate
      - *ci_low
      - *ci_high
      - *n
      - *interval
      - *noise_floor
      - *worth_people
      - *worth_low
      - *worth_high

  - name: comparisons
    description: Two predictors on the same resamples, one row per paired difference.
    data_tests:
      - every_row:
          name: significant_gains_exclude_zero
          arguments:
            holds: not is_significant or ci_low > 0 or ci_high < 0
    columns:
      - *family
      - *pool_choice
      - *predictor
      - *variables
      - *topic
      - *pool
      - *opponent
      - *opponent_variables
      - *opponent_pool
      - *readout
      - *weighting
      - *metric
      - *estimate
      - *opponent_estimate
      - *gain
      - *ci_low
      - *ci_high
      - *is_significant
      - *p_value
      - *q_value
      - *is_discovery
      - *is_grid_complete

  - name: best_pools
    description: >-
      The best pool, one row per predictor, variables, topic, read-out, weighting and metric.
    columns:
      - *predictor
      - *variables
      - *topic
      - *readout
      - *weighting
      - *metric
      - *pool
      - *estimate
      - *ci_low
      - *ci_high
      - *held_out_estimate
      - *held_out_ci_low
      - *held_out_ci_high
      - *pools_scored
      - *is_grid_complete

  - name: experiment_1
    description: >-
      One variable per group against random and constant; one row per model, topic, metric and
      opponent.
    columns: &experiment
      - *predictor
      - *variables
      - *topic
      - *metric
      - *pool
      - *estimate
      - *opponent
      - *opponent_variables
      - *opponent_pool
      - *opponent_estimate
      - *gain
      - *ci_low
      - *ci_high
      - *is_significant
      - *q_value
      - *is_discovery
      - *is_grid_complete

  - name: experiment_2
    description: >-
      All variables of the best pool against Experiment 1 and the forest's best pool; one row per
      model, topic, metric and opponent.
    columns: *experiment

  - name: experiment_3
    description: >-
      The model's own selection from the best pool against Experiment 2 and the forest's best
      pool; one row per model, topic, metric and opponent.
    columns: *experiment

  - name: experiment_4
    description: >-
      The model against the forest on the same pool; one row per model, cell and metric.
    data_tests:
      - unique_rows:
          name: one_gain_per_cell_and_metric
          arguments:
            columns: [predictor, topic, pool, metric]
    columns: *experiment

  - name: answer_shares
    description: >-
      Real and simulated shares, one row per predictor, variables, cell, weighting and option.
    columns:
      - *predictor
      - *variables
      - *topic
      - *pool
      - *weighting
      - *option
      - *option_label
      - *n
      - *actual_share
      - *simulated
      - *paper_share

  - name: subgroup_shares
    description: >-
      Real and simulated shares with all variables of a predictor's largest pool; one row per
      predictor, topic, weighting, variable, subgroup and option.
    columns:
      - *predictor
      - *topic
      - *pool
      - *weighting
      - *variable
      - *subgroup
      - *subgroup_position
      - *option
      - *option_label
      - *n
      - *effective_size
      - *actual_share
      - *simulated

  - name: subgroup_gaps
    description: >-
      How simulated gaps between subgroups compare with real ones; one row per predictor, topic,
      weighting and variable.
    columns:
      - *predictor
      - *topic
      - *pool
      - *weighting
      - *variable
      - *n
      - *exaggeration
      - *slope

  - name: audits
    description: Checks on a seeded sample of prompts, one row per model and topic.
    columns:
      - *predictor
      - *topic
      - *n
      - *readable
      - *agreement
      - *reversal_shift

  - name: question_estimates
    description: >-
      Shares for the questions put with `anes ask`, one row per question, subgroup and option. The
      subgroup `everyone` comes first.
    columns:
      - *question_id
      - *question
      - *predictor
      - *pool
      - *weighting
      - *variable
      - *subgroup
      - *subgroup_position
      - *option
      - *option_label
      - *n
      - *simulated
      - *simulated_low
      - *simulated_high
      - name: estimate
        description: The share corrected by real answers (prediction-powered); NULL without them.
      - *ci_low
      - *ci_high
      - *effective_n
      - *humans_estimate
      - *humans_ci_low
      - *humans_ci_high
      - *humans_effective_n
      - *n_answers
      - *note

  - name: provenance
    description: What these results were made from, one row per fact.
    data_tests:
      - unique_rows:
          name: one_value_per_fact
          arguments:
            columns: [subject, name]
    columns:
      - *subject
      - *name
      - *value

  - name: omissions
    description: >-
      What these results leave out, one row per reason. A NULL predictor or topic means all.
    columns:
      - *predictor
      - *topic
      - *reason

  - name: int_weights
    description: Weights of 1 and survey weights, one row per eligible respondent and weighting.

  - name: int_option_probabilities
    description: Predictions in long form, one row per prediction, weighting and option.
