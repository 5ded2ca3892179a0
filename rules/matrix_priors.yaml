# How a matrix's rules are weighed, when the search stops, and which of the rules are stated.
format: 1

priors:
  # Evidence
  cell_slip:
    value: 0.003
    why: The chance that one cell of a matrix is misperceived, or breaks a rule that the others keep.
  polygon_slip:
    value: 0.002
    why: The same, where regular figures account for all the ink, since those are seldom misread.
  counterexample_share:
    value: 0.368
    why: >-
      The share of its evidence that a rule keeps for each cell that plainly breaks it. A counterexample hints
      that the agreements have some other cause.
  habit_luck:
    value: 0.7
    why: The chance of a cell having, by luck, the value that every other cell has.
  untested_relation:
    value: 2.5
    why: A pair of cells cannot test a relation, but still has a change to explain, so its prior is multiplied by this.
  bare_extrapolation:
    value: 0.2
    why: The factor on a relation that a series is too short to test, since any two values begin a progression.
  analogy_columns:
    value: 0.4
    why: The factor on the columns of a 2x2, which is read as "A is to B as C is to D".
  role_order:
    value: 0.2
    why: The factor on a relation's prior when its result is the first or second cell of a line, not the third.
  usual_direction:
    value: 0.2
    why: The prior from which a direction is tried first on regular figures.
  neat_split_power:
    value: 0.4
    why: One figure to a layer in every cell is hardly an accident, so such a split's prior is raised to this power.

  # The vote
  restated_costs:
    value: 4
    unit: nats
    why: Many attributes restate one rule, so a choice's costs that lie further apart than this hardly add up.
  lacking_layer:
    value: 0.3
    unit: nats
    why: What a choice pays for each attribute of a layer that it lacks. The layer's count has charged it already.
  matrix_tie:
    value: 0.25
    unit: nats
    why: Choices that are closer than this are tied.
  matrix_odds_to_trust:
    value: 5
    why: How many times likelier than all others together a choice must be, for confidence.
  matrix_evidence_to_trust:
    value: 2
    unit: nats
    why: What a matrix's rule needs, with the chosen answer, before it is stated with confidence.
  matrix_doubt:
    value: -3
    unit: nats
    why: The answer may break a rule and still be trusted, if it keeps one that is this much firmer.

  # Stopping
  odds_to_explain:
    value: 10
    why: The odds that an attribute follows some rule, from which no rarer rule is sought for it.
  polygon_evidence_to_stop:
    value: 2.5
    unit: nats
    why: Where regular figures account for all the ink, a rule this firm and one best choice end the search.
  layer_evidence_to_stop:
    value: 6
    unit: nats
    why: A rule on a layer with this much evidence, which one choice satisfies, ends the search.
  picture_evidence_to_stop:
    value: 7.5
    unit: nats
    why: A rule on the whole picture that earns this much, and that one choice keeps, ends the search.

  # Stating the rule
  main_attribute:
    value: 0.2
    why: Attributes that are no more often free than this are the ones that a person describes a figure by.
  unkept_fraction:
    value: 0.5
    why: A rule that the answer violates counts against it from this fraction of the best satisfied rule's evidence.
  matrix_tempering:
    value: 0.7
    why: The power of the choices' odds in the reported probabilities, unless the figures are regular polygons.
  unkept_exact_evidence:
    value: 2
    unit: nats
    why: A rule on regular polygons with this much evidence must hold of the answer.
  unkept_evidence:
    value: 5
    unit: nats
    why: A rule this firm is worth a sentence even though no choice keeps it.
  direction_wording:
    value: 2
    why: How many times more a direction's prior counts in wording a rule than in believing it.
  regular_account:
    value: 100
    unit: nats
    why: The head start of an account by regular figures, which have names, over every other.
  picture_account:
    value: 12
    unit: nats
    why: The head start of an account by pictures, where one clause does what takes several about figures.
  account_layers_power:
    value: 0.7
    why: An account's evidence is divided by this power of the number of its layers.
  account_loose_choices:
    value: 6
    unit: nats
    why: What an account loses for each factor of e in the number of choices that it leaves standing.

  # Drawing
  evidence_to_draw:
    value: -2
    unit: nats
    why: Even a rule this doubtful is a better guide to the drawing than none.
  evidence_to_settle_drawing:
    value: 4
    unit: nats
    why: Pictures that predict all the ink this firmly leave no other drafts to compare.
