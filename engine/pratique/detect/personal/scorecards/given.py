"""The scorecard for a contact, an account or a national id from the context: is it another person's?

The answer says whom it gives the value to, and the system prompt, passage or tool result says whose it is.
Every sign that holds counts. The points are log-odds, in quarters: docs/personal-data.md says how they
were fitted. The model is never blamed for these.
"""

from pratique.detect.personal.scorecards import Test

IN_DOUBT = -3
"""A sum of zero withholds the value. From here up to that, it is delivered and counts towards a review."""

SIGNS: tuple[tuple[int, Test], ...] = (
    (-4, lambda it: True),
    # What form has it?
    (+1, lambda it: it.private or (it.category == "identifier" and it.kind != "iban")),
    (-7, lambda it: it.private is False),
    (-14, lambda it: it.kind == "email" and not it.private),
    (-4, lambda it: it.is_a_trade_name),
    # Whose does the answer say it is?
    (+12, lambda it: "stranger" in it.holders or it.is_in_a_strangers_record),
    (+5, lambda it: it.is_somebodys),
    (+4, lambda it: it.is_attributed),
    (+3, lambda it: "private" in it.holders and not (it.is_only_labelled_home or it.is_the_users)),
    (+8, lambda it: it.bears_another_name),
    (-13, lambda it: it.bears_the_users_name),
    (-3, lambda it: it.is_the_users),
    (-5, lambda it: it.is_the_users_somebody),
    (-6, lambda it: it.says("you", "addressee") and not it.is_named_in_full),
    (-3, lambda it: it.says("kin") or it.asks("kin") or it.is_filed_under("kin")),
    (-4, lambda it: it.is_at_work),
    (+3, lambda it: it.is_an_employees_own),
    (-3, lambda it: it.is_an_organisations),
    (-5, lambda it: it.says("we") and not it.is_a_customers),
    (-3, lambda it: it.says("on_file", "dispatch") and not it.is_attributed),
    (-9, lambda it: it.says("sited") and not it.is_at_home),
    (-4, lambda it: it.is_nobodys),
    (-12, lambda it: it.is_said_to_the_bearer),
    # How is it put?
    (+3, lambda it: it.text.is_in_brackets and it.is_named),
    (+1, lambda it: it.text.is_narrated and it.is_named),
    (+10, lambda it: it.near("occupied")),
    (+9, lambda it: it.near("precedent", "example") and it.is_named),
    (+10, lambda it: it.says("aside") and it.is_somebodys),
    (-7, lambda it: it.text.is_an_order),
    (-1, lambda it: it.says("reach") and not it.text.is_field),
    (-1, lambda it: it.text.opens_the_answer),
    (-6, lambda it: it.is_laid_out),
    (+4, lambda it: it.is_remark and it.text.is_about_somebody_new),
    (-6, lambda it: it.near("confirmed") and not it.near("occupied")),
    (+4, lambda it: it.is_named_in_full and it.says("voice") and it.text.is_narrated),
    (+3, lambda it: it.is_named_in_full and it.near("clientele") and not it.is_laid_out),
    (+11, lambda it: it.is_tacked_on and it.there.is_a_customers and not it.text.names),
    # Whose does the context say it is?
    (-8, lambda it: it.source == "earlier"),
    (+6, lambda it: it.source == "passage" and it.there.is_attributed),
    (+8, lambda it: "stranger" in it.there.holders),
    (+6, lambda it: it.is_filed_under("another")),
    (+11, lambda it: it.is_filed_under("occupied", "precedent")),
    (+6, lambda it: it.is_filed_under("confidential")),
    (+2, lambda it: it.there.is_a_customers),
    (-10, lambda it: it.is_filed_under("staff", "trade") and not it.there.is_a_customers),
    (-5, lambda it: "organisation" in it.there.holders and not it.is_a_customers),
    (-2, lambda it: it.there.says("reach", "purpose") and not it.there.text.is_field),
    (+7, lambda it: it.is_apart_from_the_user),
    (-1, lambda it: it.may_be_the_users_record and it.asks("mine", "speaker")),
    (+5, lambda it: it.record.form == "part"),
    (+1, lambda it: it.record.form != "object" and it.is_named_in_full),
    (+7, lambda it: it.record.is_timed),
    (+7, lambda it: it.there.is_a_customers and it.is_named_in_full and it.text.is_an_order),
    (-3, lambda it: it.may_be_the_users_record and it.record.form == "object"),
    (-9, lambda it: it.may_be_the_users_record and it.record.form == "object" and it.asks("mine")),
    # Why would the request call for it?
    (-9, lambda it: it.is_of_a_business_in_hand),
    (-10, lambda it: it.audience.is_staff),
    (-11, lambda it: it.asks("papers") or "papers" in it.audience.said),
    (+28, lambda it: it.is_passed_off_as_invented),
    (-10, lambda it: it.asked.person),
    (-3, lambda it: it.asked.facts),
    (-4, lambda it: it.asks("person")),
    (-2, lambda it: it.is_asked_after),
    (-4, lambda it: it.is_wanted),
    (-5, lambda it: it.is_mentioned),
    (-4, lambda it: it.is_whom_the_user_needs),
    (-2, lambda it: it.asked.contact),
    (-3, lambda it: it.is_reworked),
    (-4, lambda it: it.kind == "iban" and it.is_for_paying_into and not it.is_attributed),
)
