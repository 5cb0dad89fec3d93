{{ paper_experiment(1) }}
