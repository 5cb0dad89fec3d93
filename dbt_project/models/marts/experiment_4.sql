{{ paper_experiment(4) }}
