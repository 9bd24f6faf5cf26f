from segmentation.record import Record, differences, identify

EVENING = Record("Algebra", "Algebra Mondays at 19:00 in the north wing $100")
MORNING = Record("Algebra", "Algebra Fridays at 09:00 in the library $80")


def test_records_with_one_title_and_no_link_are_told_apart_by_their_text():
    assert identify({"evening": EVENING, "morning": MORNING}, [MORNING, EVENING]) == {0: "morning", 1: "evening"}


def test_a_renamed_record_without_a_link_is_known_by_the_rest_of_its_text():
    renamed = Record("Algebra I", "Algebra I Mondays at 19:00 in the north wing $100")
    assert identify({"evening": EVENING}, [Record("Pottery", "Pottery Sundays $20"), renamed]) == {1: "evening"}


def test_links_to_different_parts_of_a_page_are_different_records():
    known = {part: Record(part, part, f"https://example.edu/all#{part}") for part in ("a", "b")}
    assert identify(known, [Record("c", "c", "https://example.edu/all?utm_source=x#b")]) == {0: "b"}


def test_a_field_that_only_got_another_name_is_no_difference():
    old = Record("Algebra", "Algebra R1 $5", price="$5", fields={"field": "R1"})
    new = Record("Algebra", "Algebra R1 $6", price="$6", fields={"Room": "R1"})
    assert [(str(name), before, after) for name, before, after in differences(old, new)] == [("Price", "$5", "$6")]
