sources:
  - name: results
    schema: results
    description: The current cells of the Python assets.
    tables:
      - name: folds
        columns:
          - {name: topic, data_type: varchar}
          - {name: respondent_id, data_type: varchar}
          - {name: fold, data_type: integer}
          - {name: is_scored, data_type: boolean}
      - name: selections
        columns:
          - {name: predictor, data_type: varchar}
          - {name: variables, data_type: varchar}
          - {name: topic, data_type: varchar}
          - {name: pool, data_type: varchar}
          - {name: variable, data_type: varchar}
          - {name: is_pinned, data_type: boolean}
      - name: predictions
        columns:
          - {name: predictor, data_type: varchar}
          - {name: variables, data_type: varchar}
          - {name: topic, data_type: varchar}
          - {name: pool, data_type: varchar}
          - {name: respondent_id, data_type: varchar}
          - {name: fold, data_type: integer}
          - {name: actual, data_type: integer}
          - {name: predicted, data_type: integer}
          - {name: probabilities, data_type: "double[]"}
          - {name: option_mass, data_type: double}
      - name: metrics
        columns:
          - {name: predictor, data_type: varchar}
          - {name: variables, data_type: varchar}
          - {name: topic, data_type: varchar}
          - {name: pool, data_type: varchar}
          - {name: readout, data_type: varchar}
          - {name: weighting, data_type: varchar}
          - {name: metric, data_type: varchar}
          - {name: estimate, data_type: double}
          - {name: ci_low, data_type: double}
          - {name: ci_high, data_type: double}
          - {name: n, data_type: integer}
          - {name: interval, data_type: varchar}
          - {name: noise_floor, data_type: double}
          - {name: worth_people, data_type: double}
          - {name: worth_low, data_type: double}
          - {name: worth_high, data_type: double}
      - name: comparisons
        columns:
          - {name: family, data_type: varchar}
          - {name: pool_choice, data_type: varchar}
          - {name: predictor, data_type: varchar}
          - {name: variables, data_type: varchar}
          - {name: topic, data_type: varchar}
          - {name: pool, data_type: varchar}
          - {name: opponent, data_type: varchar}
          - {name: opponent_variables, data_type: varchar}
          - {name: opponent_pool, data_type: varchar}
          - {name: readout, data_type: varchar}
          - {name: weighting, data_type: varchar}
          - {name: metric, data_type: varchar}
          - {name: estimate, data_type: double}
          - {name: opponent_estimate, data_type: double}
          - {name: gain, data_type: double}
          - {name: ci_low, data_type: double}
          - {name: ci_high, data_type: double}
          - {name: is_significant, data_type: boolean}
          - {name: p_value, data_type: double}
          - {name: q_value, data_type: double}
          - {name: is_discovery, data_type: boolean}
          - {name: is_grid_complete, data_type: boolean}
      - name: best_pools
        columns:
          - {name: predictor, data_type: varchar}
          - {name: variables, data_type: varchar}
          - {name: topic, data_type: varchar}
          - {name: readout, data_type: varchar}
          - {name: weighting, data_type: varchar}
          - {name: metric, data_type: varchar}
          - {name: pool, data_type: varchar}
          - {name: estimate, data_type: double}
          - {name: ci_low, data_type: double}
          - {name: ci_high, data_type: double}
          - {name: held_out_estimate, data_type: double}
          - {name: held_out_ci_low, data_type: double}
          - {name: held_out_ci_high, data_type: double}
          - {name: pools_scored, data_type: integer}
          - {name: is_grid_complete, data_type: boolean}
      - name: audits
        columns:
          - {name: predictor, data_type: varchar}
          - {name: topic, data_type: varchar}
          - {name: n, data_type: integer}
          - {name: readable, data_type: double}
          - {name: agreement, data_type: double}
          - {name: reversal_shift, data_type: double}
      - name: question_estimates
        columns:
          - {name: question_id, data_type: varchar}
          - {name: question, data_type: varchar}
          - {name: predictor, data_type: varchar}
          - {name: pool, data_type: varchar}
          - {name: weighting, data_type: varchar}
          - {name: variable, data_type: varchar}
          - {name: subgroup, data_type: varchar}
          - {name: subgroup_position, data_type: double}
          - {name: option, data_type: integer}
          - {name: option_label, data_type: varchar}
          - {name: n, data_type: integer}
          - {name: simulated, data_type: double}
          - {name: simulated_low, data_type: double}
          - {name: simulated_high, data_type: double}
          - {name: estimate, data_type: double}
          - {name: ci_low, data_type: double}
          - {name: ci_high, data_type: double}
          - {name: effective_n, data_type: double}
          - {name: humans_estimate, data_type: double}
          - {name: humans_ci_low, data_type: double}
          - {name: humans_ci_high, data_type: double}
          - {name: humans_effective_n, data_type: double}
          - {name: n_answers, data_type: integer}
          - {name: note, data_type: varchar}
      - name: provenance
        columns:
          - {name: subject, data_type: varchar}
          - {name: name, data_type: varchar}
          - {name: value, data_type: varchar}
      - name: omissions
        columns:
          - {name: predictor, data_type: varchar}
          - {name: topic, data_type: varchar}
          - {name: reason, data_type: varchar}
