{{ paper_experiment(2) }}
