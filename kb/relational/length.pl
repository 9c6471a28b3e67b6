% The length of a list, from rules that take lists apart. No example shows the empty list.
head([H|_], H).
tail([_|T], T).
empty([]).
successor(M, N) :- N is M + 1.

pos(len([a, b], 2)).
pos(len([c, a, c], 3)).
pos(len([b, d, a, a], 4)).
pos(len([d, d, c, b, a], 5)).
pos(len([b, c, b, a, d, c], 6)).
pos(len([d, b, b], 3)).
neg(len([a, b], 3)).
neg(len([c, a, c], 2)).
neg(len([b, d, a, a], 5)).
neg(len([d, d, c, b, a], 3)).
neg(len([b, c, b, a, d, c], 4)).
neg(len([d, b, b], 6)).
