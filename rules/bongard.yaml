# How a Bongard problem's hypotheses are judged and worded, whatever their family.
format: 1

priors:
  evidence_to_stop:
    value: 4
    unit: nats
    why: The later families are larger, and their rules hardly earn this much, so they are skipped.
  evidence_to_trust:
    value: 0.5
    unit: nats
    why: Above it, some rule is clearly likelier than none, and the solution is confident.
  evidence_to_excuse:
    value: 0
    unit: nats
    why: A rule that misplaces an example is stated only if it is still likelier than no rule.
  evidence_to_state:
    value: -3
    unit: nats
    why: A rule that places every example is stated, with a warning, down to odds of 1 to 20.

sentences:
  bongard_sides:
    says: "Left: {left}. Right: {right}."
  bongard_no_rule:
    says: No rule found.
  bongard_nearest_miss:
    says: The nearest miss is that on the left {left} ({rule}).
  bongard_unsure:
    says: The evidence is weak, so this may be chance.
  bongard_runner_up:
    says: The runner-up is that on the left {left}.
  bongard_rival:
    says: "Another rule separates the sides about as well, and places a query differently: on the left {left}."
  bongard_unfit:
    says: "Query {number} fits neither side: {reason}. Its label, {side}, is a guess."
  bongard_misperceived:
    says: "{side} panel {number} (counting from 1) does not fit and may be misperceived: {reason}."
  bongard_misfit:
    says: "{side} panel {number} (counting from 1) does not fit: {reason}."
  bongard_query:
    says: "Query {number} goes on the {side}: {reason}."
  bongard_guess:
    says: "Query {number} goes on the {side}, as a guess: {reason}."
  bongard_outvoted:
    says: "Query {number} goes on the {side}, where runners-up such as `{rule}` outweigh the first rule: {reason}."
  bongard_unplaced:
    says: Query {number} cannot be placed.
