{{ paper_experiment(3) }}
