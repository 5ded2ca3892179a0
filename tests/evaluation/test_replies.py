import pytest

from imagery_solver.evaluation.replies import Reply, parse_choice, parse_side


@pytest.mark.parametrize(
    "text",
    [
        *("G", "g", "(G)", "G.", "**G**", "Option G", "G. It has three sides.", "(G) has three sides"),
        *("The answer is (G).", "Answer: G", "**Answer:** G", "answer: option g.", '{"answer": "G"}'),
        *(
            "<answer>G</answer>",
            r"so $\boxed{G}$",
            r"\boxed{\text{G}}",
            "The correct choice is G because it fits.",
        ),
        "At first the answer is B. Final answer: G",
        "<think>The answer is B.</think>\nG",
        "Option A is wrong, and I do not think the answer is B. Option G is correct.",
        "The answer is G, a triangle.",
        "A triangle is needed.\n\nG",
        *("[0.1, 0, 0, 0, 0, 0, 0.7, 0.2]", "tensor([-1., -2., -3., -4., -5., -6., 2.5, 0.])"),
    ],
)
def test_parse_choice_extracts_single_letter(text):
    assert parse_choice(text, 8) == Reply(option=6)


@pytest.mark.parametrize(
    "text", ["3", "3.0", "\uff13", "[3]", "tensor(3)", "tensor([3], device='cuda:0')", "Answer: 3"]
)
def test_parse_choice_leaves_number_base_open(text):
    assert parse_choice(text, 8).number == 3


@pytest.mark.parametrize(
    "text",
    [
        *("I cannot determine this", "Answer: I cannot tell", "The answer is a triangle.", "A or B", "A, B"),
        *("The answer is A or B.", "Answer: (A) or (B)", "Answer: A, C", "Answer: A\nAnswer: B", "N/A"),
        *("The answer is not B.", "I am not sure the answer is B.", "The answer is 3 circles.", "2.5", "-1"),
        *("Either A or B is correct.", "(A) is wrong", "[0.5, 0.5, 0, 0]", "[0.9, 0.1]", "1 2 3 4"),
        "A. too small\nB. too large\nC. possible",
        "The answer is **A** or possibly **B** in this case",
    ],
)
def test_parse_choice_returns_nothing_without_single_answer(text):
    assert parse_choice(text, 4) == Reply()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *(
            ("left", 1),
            ("False", 0),
            ("tensor(1)", 1),
            ("0.8", 1),
            ("[2.0, -1.0]", 0),
            ("0.5", None),
            ("2", None),
        ),
        ("The left group is convex. Answer: right", 0),
        ("It belongs to the left group.", 1),
        ("left or right", None),
    ],
)
def test_parse_side(text, expected):
    assert parse_side(text) == expected
