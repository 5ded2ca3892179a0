# The ways in which primitives combine. A statement's prior is the product of those of its parts.
# A and B are sets, such as `solid & triangle`; q is a quantity. Slots in braces are filled by the wording.
format: 1

forms:
  the: {written: "every(A, concept), where A is one thing", prior: 0.6, says: "{the} {is} {test}", denies: "{the} {is} {failed}"}
  some_related: {written: "some(A & relation(B))", prior: 0.18}
  every_related: {written: "every(A, relation(B))", prior: 0.03}
  exactly: {written: count(A) == 3, prior: 0.7}
  more: {written: count(A) > count(B), prior: 0.18}
  as_many: {written: count(A) == count(B), prior: 0.1}
  one_more: {written: count(A) + count(B), prior: 0.01}
  across: {written: count(A) == sides(B), prior: 0.1}
  threshold: {written: q(A) > 0.5, prior: 1}
  compare: {written: q(A) > q(B), prior: 0.4}
  equal: {written: q(A) == q(B), prior: 0.05}
  both: {written: concept & concept, prior: 0.7}
  overlap: {written: "relation(B) tested of A, where A and B share members", prior: 0.15}
  selected: {written: "relation(B), as the set of figures that stand so to B", prior: 0.12}
  complement: {written: "~concept", prior: 0.1}
  arithmetic: {written: "q(A) - q(B), or q(A) / q(B) on a relative scale", prior: 0.04}
  joined: {written: "statement and statement, statement or statement", prior: 0.25}
  denial: {written: not statement, prior: 0.6}

priors:
  scene_rule:
    value: 0.6
    why: The belief, before looking, that a problem's rule is one about scenes.
  scene_slip:
    value: 0.015
    why: The chance that a panel is misperceived, so that a true rule seems to fail in it.
  scene_unequal:
    value: 0.078
    why: How much less readily a person means "not three" than "three".
  scene_margin_power:
    value: 1.5
    why: A threshold's weight is this power of the share of the range that the gap between the sides takes.
  scene_recurring_set_discount:
    value: 1.1
    why: Nats that a set is let off for being in every panel, and again for always having as many members.
  scene_recurring_set_floor:
    value: 0.25
    why: The share of its own cost that a recurring set keeps, whatever it is let off.
  scene_narrowed_extreme:
    value: 1
    unit: nats
    why: What "the largest circle" costs beyond its terms, since a person ranks the plainest set first.
  scene_number_cost:
    value: 0.333
    why: Small counts are the likelier. "Exactly n" has its prior divided by 1 plus n times this.
  scene_vague_target:
    value: 0.333
    why: The share of the cost of `overlap` for relating to "an outlined figure" where "the ellipse" is among those.
  scene_vague_pair:
    value: 0.5
    why: The share of the cost of `overlap` for "one is inside another", which says of neither which it is.
  scene_basic_name:
    value: 0.8
    unit: nats
    why: Nats by which a basic noun is preferred, as a set's name, to another concept that picks the same things.
  scene_unspoken_rules:
    value: 0.002
    why: The weight of the rules that a person might mean and that the language cannot state.
  scene_contrast:
    value: 1.2
    why: Nats that a rule gains where the right side shares a rival of it, and not just its denial.
  scene_contrast_of_opposites:
    value: 0.5
    why: The share of that gain where the rival is the only other of its sort, as outlined is to solid.

sentences:
  scene_holds: {says: "`{rule}` holds"}
  scene_fails: {says: "`{rule}` does not hold"}
  scene_undefined: {says: it has nothing that the rule speaks of}
  scene_nearly: {says: "{denial} (in all but one panel, {contrast})"}
  scene_value: {says: "{amount} is {value}"}
  scene_two: {says: "two {many} are {test}"}
  scene_no_two: {says: "no two {many} are {test}"}

  scene_plus: {says: "{a} plus {b}"}
  scene_minus: {says: "{a} minus {b}"}
  scene_times: {says: "{a} times {b}"}
  scene_over: {says: "{a} divided by {b}"}
  scene_number_of: {says: "number of {many}"}

  scene_bound_more: {says: "more than {number}"}
  scene_bound_less: {says: "less than {number}"}
  scene_bound_at_least: {says: "at least {number}"}
  scene_bound_at_most: {says: "at most {number}"}
  scene_bound_equal: {says: "{number}"}
  scene_bound_unequal: {says: "other than {number}"}

  scene_there_is: {says: "there is {bound} {noun}"}
  scene_there_are: {says: "there are {bound} {noun}"}
  scene_has_number: {says: "{has} {bound} {noun}"}
  scene_has_degree: {says: "{is} {adjective} ({quantity} {bound})"}
  scene_plainly: {says: "{the} {predicate}"}
  scene_on_average: {says: "on average {the} {predicate}"}
  scene_all: {says: "every {one} {predicate}"}
  scene_any: {says: "some {one} {predicate}"}
  scene_least_has: {says: "the {one} with fewest {predicate}"}
  scene_most_has: {says: "the {one} with most {predicate}"}
  scene_alike: {says: "{the} are alike in {quantity}"}
  scene_unlike: {says: "{the} differ in {quantity}"}
  scene_far: {says: "{a} is far from {b} (distance {bound})"}
  scene_near: {says: "{a} is near {b} (distance {bound})"}
  scene_nearer: {says: "{the} is nearer to {near} than to {far}"}

  scene_is_more: {says: "{a} is more than {b}"}
  scene_is_less: {says: "{a} is less than {b}"}
  scene_is_at_least: {says: "{a} is at least {b}"}
  scene_is_at_most: {says: "{a} is at most {b}"}
  scene_is_equal: {says: "{a} equals {b}"}
  scene_is_unequal: {says: "{a} differs from {b}"}
  scene_counts_more: {says: "there are more {a} than {b}"}
  scene_counts_less: {says: "there are fewer {a} than {b}"}
  scene_counts_at_least: {says: "there are at least as many {a} as {b}"}
  scene_counts_at_most: {says: "there are no more {a} than {b}"}
  scene_counts_equal: {says: "there are as many {a} as {b}"}
  scene_counts_unequal: {says: "there are unequal numbers of {a} and {b}"}
  scene_has_more: {says: "{the} {has} more {many} than {other}"}
  scene_has_less: {says: "{the} {has} fewer {many} than {other}"}
  scene_has_at_least: {says: "{the} {has} at least as many {many} as {other}"}
  scene_has_at_most: {says: "{the} {has} no more {many} than {other}"}
  scene_has_equal: {says: "{the} {has} as many {many} as {other}"}
  scene_has_unequal: {says: "{the} {has} a different number of {many} from {other}"}
