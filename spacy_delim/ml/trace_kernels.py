"""Where in a tree an empty element may stand, and which nodes it may point to."""

from numpy import ndarray

from ..compiling import kernel
from ..transitions.state import A_WORD, END, FIRST_LABEL_VALUE, LABEL, NO_ITEM, START

# Columns of a gap between a phrase's children. The host is the nearest phrase above it, or itself,
# of a kind that often holds a moved phrase, as SBAR does; or else the root.
PHRASE, POSITION, LEFT_START, HOST, STEPS, LEFT, FAR_LEFT, RIGHT, FAR_RIGHT = range(9)
N_GAP_COLUMNS = 9
# Columns of a pair. UP and DOWN count the steps by way of the lowest phrase above both.
ELEMENT, CANDIDATE, DOWN, UP, HOSTS_LEFT, LAST_STEP = range(6)
N_PAIR_COLUMNS = 6
# Columns of a node, which is a phrase or an empty element. Its start counts half words, and
# is odd for a phrase. The last four are scratch space.
PARENT, NODE_LABEL, NODE_START, NAME, VISITOR = range(5)
N_NODE_COLUMNS = 8
NEAR = 150  # levels above an element, and nodes on either side, in which its antecedent may lie
_DOWN_BEFORE, _DOWN_AFTER = 2, 4


@kernel
def find_gaps(
    phrases: ndarray,
    parents: ndarray,
    is_open: ndarray,
    is_host: ndarray,
    lowest: ndarray,
    gaps: ndarray,
) -> int:
    """Write those whose (parent, left, right) values are open, each phrase's from right to left."""
    used = 0
    for p in range(len(phrases)):
        host, steps = p, 0
        while not is_host[phrases[host, LABEL]] and parents[host] != host and steps < NEAR:
            host, steps = parents[host], steps + 1
        position, child, waiting = phrases[p, END], p - 1, False
        right = far_right = NO_ITEM
        while True:
            left, start = NO_ITEM, position
            if position > phrases[p, START]:
                left, start = A_WORD, position - 1
                if child >= 0 and parents[child] == p and phrases[child, END] == position:
                    left, start = FIRST_LABEL_VALUE + phrases[child, LABEL], phrases[child, START]
                    child = lowest[child] - 1
            if waiting:
                gaps[used - 1, FAR_LEFT] = left
            waiting = is_open[phrases[p, LABEL], left, right]
            if waiting:
                gap = gaps[used]
                gap[PHRASE], gap[POSITION], gap[LEFT_START] = p, position, start
                gap[HOST], gap[STEPS], gap[LEFT], gap[RIGHT] = host, steps, left, right
                gap[FAR_LEFT], gap[FAR_RIGHT] = NO_ITEM, far_right
                used += 1
            if left == NO_ITEM:
                break
            position, right, far_right = start, left, right
        lowest[p] = child + 1
    return used


@kernel
def find_pairs(
    nodes: ndarray, windows: ndarray, may_link: ndarray, is_host: ndarray, pairs: ndarray
) -> int:
    """Write each element's candidates, of which the first is itself, and stands for none.

    The elements are the last nodes. Each has (3, 2) windows on the nodes, of which that is one.
    """
    used = 0
    for number in range(len(windows)):
        node = below = element = len(nodes) - len(windows) + number
        hosts = 0
        for up in range(NEAR):
            visit = nodes[node, VISITOR:]
            visit[0], visit[1], visit[2], visit[3] = element, up, hosts, below
            hosts += is_host[nodes[node, NODE_LABEL]]
            if nodes[node, PARENT] == node:
                break
            node, below = nodes[node, PARENT], node
        for window in range(3):
            for other in range(windows[number, window, 0], windows[number, window, 1]):
                is_later = int(nodes[other, NODE_START] > nodes[element, NODE_START])
                fits = may_link[nodes[element, NAME], nodes[other, NODE_LABEL], is_later]
                if window and (nodes[other, VISITOR] == element or not fits):
                    continue
                joint, down, most = other, 0, _DOWN_AFTER if is_later else _DOWN_BEFORE
                while nodes[joint, VISITOR] != element and down <= most:
                    joint, down = nodes[joint, PARENT], down + 1
                if down <= most:
                    pair = pairs[used]
                    pair[ELEMENT], pair[CANDIDATE] = element, other
                    pair[DOWN] = down + _DOWN_AFTER * is_later * (down > 0)
                    for column in range(3):
                        pair[UP + column] = nodes[joint, VISITOR + 1 + column]
                    used += 1
    return used
