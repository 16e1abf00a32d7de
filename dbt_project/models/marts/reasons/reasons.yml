anchors:
  - &destination {name: destination, data_type: varchar, constraints: [type: not_null], description: The destination's key in highseason.toml.}

models:
  - name: explanations
    description: One row per destination, model, kind, term and, for components, month. Why a model forecasts what it does.
    columns:
      - *destination
      - {name: model, data_type: varchar, description: The model; 'ensemble' is the published forecast.}
      - {name: kind, data_type: varchar, description: "component (a part of the forecast), past_input or known_input (the TFT's importance), attention (the TFT's, by lag) or lag_weight (NeuralProphet's)."}
      - {name: term, data_type: varchar, description: "The component, input or lag."}
      - {name: month, data_type: date, description: The month of a component; otherwise null.}
      - {name: value, data_type: double, description: The ensemble's components are in visitors and add up to the forecast. Importance and attention are shares.}

  - name: disruptions
    description: One row per destination and spell in which its counts left their usual path.
    columns:
      - *destination
      - {name: first_month, data_type: date, description: The spell's first month.}
      - {name: last_month, data_type: date, description: Its last month so far.}
      - {name: direction, data_type: varchar, description: up or down.}
      - {name: is_declared, data_type: boolean, description: Whether the settings declare it; otherwise it was detected.}
      - {name: is_ongoing, data_type: boolean, description: Whether it includes the last count.}
      - {name: kind, data_type: varchar, description: "How it was read: one_off, spell, step, collapse, closure, seasonal_closure or not_yet_open."}
      - {name: description, data_type: varchar, description: That reading in plain words.}
      - {name: change, data_type: double, description: The distance from the usual path; -0.4 is 40% below it.}
      - {name: probability, data_type: double, description: "The chance that this reading is the right one, from 0 to 1."}

  - name: forecast_notes
    description: One row per destination and note. What a reader of its forecast should know.
    columns:
      - *destination
      - {name: kind, data_type: varchar, description: What the note is about.}
      - {name: note, data_type: varchar, description: "The note in plain words, with the setting that settles it, if one does."}
      - {name: needs_attention, data_type: boolean, description: "Whether someone should look into it, which makes the run degraded."}

  - name: keywords
    description: One row per destination and search keyword that has usable Trends data.
    columns:
      - *destination
      - {name: keyword, data_type: varchar, description: The search term.}
      - {name: rank, data_type: integer, description: 1 is the most correlated with the counts.}
      - {name: correlation, data_type: double, description: "Pearson correlation with the counts, in the form that keyword_ranking sets."}
      - {name: is_used, data_type: boolean, description: Whether it is among the three that models get.}
      - {name: is_discovered, data_type: boolean, description: Whether forum topics proposed it; otherwise it was given.}

  - name: signal_value
    description: One row per destination and source of signals. What the source adds, out of sample, to a simple forecast.
    columns:
      - *destination
      - {name: source, data_type: varchar, description: The kind of signal.}
      - {name: error_without, data_type: double, description: Mean absolute error without it.}
      - {name: error_with, data_type: double, description: Mean absolute error with it.}
      - {name: gain, data_type: double, description: The share of the error that it removes.}
      - {name: p_value, data_type: double, description: The chance of such a gain from noise alone.}
      - {name: is_useful, data_type: boolean, description: Whether the gain is more than noise.}
      - {name: months, data_type: integer, description: How many months were scored.}

  - name: topics
    description: One row per destination, forum topic and month.
    columns:
      - *destination
      - {name: topic, data_type: integer, description: The topic's number. Numbers do not carry over between runs.}
      - {name: month, data_type: date, description: The first day of the month.}
      - {name: share, data_type: double, description: The topic's share of the month's titles.}
      - {name: top_words, data_type: varchar, description: "Its most typical words, the strongest first."}

  - name: topic_scores
    description: One row per destination and number of topics that was tried.
    columns:
      - *destination
      - {name: topic_count, data_type: integer, description: The number of topics.}
      - {name: perplexity, data_type: double, description: Lower is better.}
      - {name: coherence, data_type: double, description: Higher is better.}
      - {name: is_chosen, data_type: boolean, description: Whether it has the highest coherence within 1% of the best perplexity.}

  - name: text_scores
    description: One row per destination and classifier of whether visitors rose from the month before by more than the season explains, scored out of sample.
    columns:
      - *destination
      - {name: classifier, data_type: varchar, description: "cnn, majority or same_month_last_year."}
      - {name: accuracy, data_type: double, description: The share of months classed rightly.}
      - {name: precision, data_type: double, description: The share of predicted rises that happened.}
      - {name: recall, data_type: double, description: The share of rises that were predicted.}
      - {name: f1, data_type: double, description: The harmonic mean of precision and recall.}
      - {name: months, data_type: integer, description: How many months were scored.}
