% kbl's built-ins: exact numbers, text that is never evaluated, and an error where kbl has one.
:- set_module(kbl:base(system)).

kbl:(holds(Test) :-
    Test =.. [Op, A, B],
    (   atom(A), atom(B)
    ->  atom_codes(A, As), atom_codes(B, Bs), compare(Order, As, Bs), nth0(N, [<, =, >], Order), call(Op, N, 1)
    ;   must_be(rational, A), must_be(rational, B), Test
    )).

kbl:(item(Item, List) :- must_be(list, List), member(Item, List)).
kbl:(in_range(Item, Low, High) :- must_be(integer, High), between(Low, High, N), Item = N).

kbl:(reduce(How, Item, Goal, Result) :- findall(Item, Goal, Items), reduced(How, Items, Found), Result = Found).
kbl:(reduced(count, Items, N) :- length(Items, N)).
kbl:(reduced(sum, Items, Sum) :- maplist(numeric, Items, Numbers), sum_list(Numbers, Sum)).
kbl:(reduced(mean, Items, Mean) :- length(Items, N), N > 0, reduced(sum, Items, Sum), exact(Sum / N, Mean)).
kbl:(reduced(min, [First | Rest], Least) :- foldl(keep(<), Rest, First, Least)).
kbl:(reduced(max, [First | Rest], Most) :- foldl(keep(>), Rest, First, Most)).
kbl:(keep(Op, A, B, Kept) :- Test =.. [Op, A, B], (holds(Test) -> Kept = A ; Kept = B)).

kbl:(value(Result, Call) :- once(result(Call, Found)), Result = Found).
kbl:(result(length(A), N) :- atom(A) -> atom_length(A, N) ; must_be(list, A), length(A, N)).
kbl:(result(concat(Parts), List) :- maplist(is_list, Parts), append(Parts, List)).
kbl:(result(concat(Parts), Text) :- maplist(spelt, Parts, Texts), atomic_list_concat(Texts, Text)).
kbl:(result(sorted(List), Sorted) :- map_list_to_pairs(rank, List, Pairs), keysort(Pairs, ByRank), pairs_values(ByRank, Sorted)).
kbl:(result(distinct(List), Set) :- list_to_set(List, Set)).
kbl:(result(range(Low, High), List) :- findall(N, in_range(N, Low, High), List)).
kbl:(result(Call, N) :- Call =.. [Name | Args], maplist(numeric, Args, Numbers), Plain =.. [Name | Numbers], exact(Plain, N)).

kbl:(rank(Value, Rank) :- atom(Value) -> atom_codes(Value, Codes), Rank = text(Codes) ; must_be(rational, Value), Rank = Value).
kbl:(spelt(Value, Text) :-
    (   atom(Value) -> Text = Value
    ;   must_be(rational, Value), between(0, inf, Places), Whole is Value * 10^Places, integer(Whole)
    ->  format(atom(Text), '~*d', [Places, Whole])
    )).

kbl:(numeric(Term, N) :-
    (   rational(Term) -> N = Term
    ;   compound(Term), Term =.. [Name | _], memberchk(Name, [+, -, *, /, //, div, mod, rem, **, ^, abs, min, max])
    ->  once(result(Term, N))
    ;   type_error(number, Term)
    )).

% A quotient that does not end is rounded to 28 digits.
kbl:(exact(A / B, N) :- !,
    Ratio is A rdiv B, Below is denominator(Ratio),
    (   10^(msb(Below) + 1) mod Below =:= 0 -> N = Ratio
    ;   atom_length(Below, Shift), Whole is floor(abs(Ratio) * 10^Shift), atom_length(Whole, Digits),
        Places is 28 + Shift - Digits, exact(round(Ratio, Places), N)
    )).
kbl:(exact(A ** B, N) :- !, must_be(integer, B), Power is A^abs(B), (B < 0 -> exact(1 / Power, N) ; N = Power)).
kbl:(exact(A ^ B, N) :- !, exact(A ** B, N)).
kbl:(exact(A div B, N) :- !, N is floor(A rdiv B)).
kbl:(exact(A mod B, N) :- !, N is A - B * floor(A rdiv B)).
kbl:(exact(A // B, N) :- !, exact(quot(A, B), N)).
kbl:(exact(quot(A, B), N) :- !, N is truncate(A rdiv B)).
kbl:(exact(A rem B, N) :- !, N is A - B * truncate(A rdiv B)).
kbl:(exact(round(A, Places), N) :- !, must_be(integer, Places), Unit is 1r10^Places, N is round(A rdiv Unit) * Unit).
kbl:(exact(eval(N), N) :- !).
kbl:(exact(Call, N) :- N is Call).
