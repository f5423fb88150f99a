from runtime.extending import on_return, operation
from runtime.lists.seen import hand_claims_up, seen_rows

operation("seen_rows")(seen_rows)
on_return(hand_claims_up)
