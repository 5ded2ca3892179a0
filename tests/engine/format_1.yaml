# A user's rule file of format 1, with every section of the first release. It must never be edited.
format: 1
concepts:
  crescent: {of: shape, means: curved and dent_count == 1, says: a crescent, plural: crescents, prior: 0.8}
  has_tail: {of: drawing, means: free_ends == 1 and regions > 0, says: has a tail, denies: has no tail, usual: 0.1}
kinds:
  necks: {are: [axis], says: a waist, plural: waists, prior: 0.25}
wholes:
  hull: {are: [body, shape], from: [figures], fewest: 1, says: "the wrapping of {set}", prior: 0.1, meets: [hull]}
quantities:
  wiggliness: {of: shape, says: wiggliness, step: 0.03, high: wiggly, low: smooth}
extremes:
  slimmest: {of: body, by: elongation, says: slimmest, prior: 0.1}
relations:
  dwarfing: {of: body, means: first(size) > 2 * second(size), says: dwarfing, prior: 0.05}
forms:
  some: {written: some(A), prior: 0.3, says: "we see {a}", denies: "we see no {one}"}
attributes:
  count: {noun: number, levels: 5, free: 0.15}
  newcomers: {noun: novelty, levels: 2, free: 1}
line_relations:
  product: {over: [number], c: a * b, prior: 0.05, says: "{it} is the product ({a} x {b} = {c})"}
directions:
  rows: {prior: 0.6, says: Across}
moves:
  half_turn: {prior: 0.1, says: is upended}
priors:
  cell_slip: {value: 0.02, why: Scans.}
  evidence_to_trust: {value: 1.5, why: Caution.}
sentences:
  matrix_choice: {says: "Take {number} of {count}."}
