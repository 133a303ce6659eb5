import numpy as np

from harken.phonetics.likeness import distances, pass_messages, substitution_costs


def test_one_step_of_message_passing():
    weights = np.zeros((4, 4))
    for a, b in (0, 1), (1, 2), (2, 3), (3, 0), (0, 2):
        weights[a, b] = weights[b, a] = 1
    assert pass_messages(weights, [1, 0, 0, 0], 1).round(2).tolist() == [0.25, 0.33, 0.25, 0.33]


def test_likeness_spreads_through_a_common_neighbour():
    confusion = [[80, 20, 0, 0], [20, 60, 20, 0], [0, 20, 80, 0], [0, 0, 0, 100]]
    own, neighbour, next_but_one, stranger = substitution_costs(confusion)[0]
    assert own == 0 < neighbour < next_but_one < stranger == 1


def test_edit_distances():
    others = [[1, 2, 3], [1, 3], [1, 4, 2, 3], [1, 4, 3], [], [4, 1, 2, 3, 4]]
    assert distances([1, 2, 3], others, 1 - np.eye(5)).tolist() == [0, 1, 1, 1, 3, 2]
    assert distances([1, 2, 3], others, 1 - np.eye(5), surplus_cost=0.25)[-1] == 0.5
