# Wording of a matrix's explanation that belongs to no one relation or attribute.
format: 1

sentences:
  matrix_choice: {says: "Choice {number} of {count}, counting from 1."}
  matrix_drawn: {says: "There are no choices, so the missing panel is drawn."}
  matrix_no_rule: {says: "No rule fits, so this is a guess."}
  matrix_labelled_choice: {says: "Choice {number}."}
  matrix_none_choice: {says: "Choice {label}: no pictured choice fits."}
  matrix_everywhere: {says: In every cell}
  matrix_order: {says: ", taking the cells in the order {order}"}
  matrix_rounder_rises: {says: moves toward the circle}
  matrix_rounder_falls: {says: moves away from the circle}
  matrix_conflict: {says: "Another rule points to choice {choices}. {direction}, {what}."}
  matrix_unkept_together: {says: "{direction}, {what}, but no choice satisfies both that and the other rules."}
  matrix_fault_composed: {says: "the wrong value for {feature}"}
  matrix_fault_truth: {says: "the property that {clause}"}
  matrix_unkept: {says: "{direction}, {what}, but no choice does that."}
  matrix_tie: {says: "Choices {choices} fit about equally well, so this is a guess among them."}
  matrix_unsure: {says: "The evidence is weak or conflicting, so this may be wrong."}
  matrix_fits: {says: It keeps every rule.}
  matrix_fault: {says: "the wrong {attribute}"}
  matrix_fault_of: {says: "the wrong {attribute} for {layer}"}
  matrix_flat: {says: stays about the same}
  matrix_rises: {says: "rises by {amount}"}
  matrix_falls: {says: "falls by {amount}"}
  matrix_its: {says: "{layer}'s {attribute}"}
  matrix_their: {says: "{layer}' {attribute}"}
  matrix_of: {says: "the {attribute} of {layer}"}
  matrix_located_shape: {says: "figure like the one at the {place} of cell {number}"}
  matrix_darkness: {says: darkness}
  matrix_lightness: {says: lightness}
  matrix_figure: {says: figure}
  matrix_figures: {says: figures}
  matrix_group: {says: group}
  matrix_groups: {says: groups}
  matrix_one_side: {says: one side}
  matrix_two_sides: {says: two sides}
  matrix_sides: {says: "{count} sides"}
  matrix_choice_has: {says: "choice {choices} has {fault}"}
  matrix_choices_have: {says: "choices {choices} have {fault}"}
  matrix_verdict: {says: "It has {faults}."}
  matrix_broken: {says: "{direction}, it is not so that {what}: cell {cells} (counting from 1) breaks that."}
  matrix_broken_often: {says: "{direction}, it is not so that {what}: cells {cells} (counting from 1) break that."}
  matrix_inked: {says: "{share} inked"}
  matrix_superposed: {says: "{first} (blue) over {second} (orange); black where both have ink"}
  matrix_compared:
    says: >-
      The prediction (blue) over the answer (orange); black where they agree. Jaccard index {jaccard};
      modified Hausdorff distance {hausdorff} of the side
