from restyle.pipeline.scheduling import Needs, ScheduledStage, progress

STEPS = {
    name: ScheduledStage(after=[], needs=Needs(gpu="whole" if name.isupper() else "none"), priority=0)
    for name in "abcdefXY"
}


def test_the_time_left_is_at_the_pace_so_far_and_training_counts_for_more():
    assert progress(STEPS, "abcX".__contains__, 300) == (
        "4 of 8 stages are done, after 5.0 minutes. Time left: roughly 5 min."
    )
    assert progress(STEPS, "abcXY".__contains__, 360).endswith("roughly 2 min.")


def test_there_is_no_guess_at_the_start():
    assert progress(STEPS, "a".__contains__, 30) == "1 of 8 stages are done, after 0.5 minutes."


def test_there_is_no_guess_until_a_training_has_ended():
    assert progress(STEPS, "abcdef".__contains__, 300) == "6 of 8 stages are done, after 5.0 minutes."
