"""Reading single steps, and angles."""

import pytest

from viewchain.experiments.dataset import read_dataset
from viewchain.models import SO3, Circle, InputError

HEADER = "object,participant,stimulus_angle,response_angle"
MEMORY_TRIAL = f"{HEADER},task\nhue,p,1,300,memory"
VIEWS = "object,qx,qy,qz,qw,angle\ncup,0,0,0,1,300"


def read(folder, files, **options):
    for name, text in files.items():
        (folder / name).write_text(text)
    return read_dataset(folder, **options)


def test_a_step_is_an_answered_memory_trial_of_someone_who_is_not_excluded(tmp_path, caplog):
    rows = [
        "10,11,memory,chain,accepted,False",
        "20,21,Memory,chain,Rejected,False",
        "300,301,memory,filler,accepted,",
        "40,41,memory,practice,accepted,False",
        "50,51,memory,chain,late,False",
        "55,56,memory,chain,invalid,False",
        "60,,memory,chain,interrupted,False",
        "70,71,memory,chain,accepted,True",
        ",81,memory,chain,accepted,False",
        "90,91,other,main,done,False",
    ]
    text = "\n".join([f"{HEADER},task,kind,status,excluded", *(f"hue,p,{row}" for row in rows)])
    data = read(tmp_path, {"trials.csv": text})
    trials = data.trials["hue"]
    assert data.space == Circle(360) and data.objects() == ["hue"]
    assert (trials.stimuli.tolist(), trials.responses[:, 0].tolist()) == (
        [[10], [20], [300]],
        [11, 21, 301],
    )
    assert trials.judged.tolist() == [True, True, False] and trials.rejected.sum() == 1
    assert "line 11: left out 1 trial(s) of the task 'other'" in caplog.text


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({"trials.csv": f"{HEADER},kind\nhue,p,10,300,main"}, {}, "line 2: kind is 'main'"),
        ({"trials.csv": f"{HEADER},status\nhue,p,10,300,ok"}, {}, "line 2: status is 'ok'"),
        ({"trials.csv": f"{HEADER},excluded\nhue,p,10,300,-"}, {}, "line 2: excluded is '-'"),
        ({"trials.csv": f"{MEMORY_TRIAL}\nhue,p,2,9,memroy"}, {}, "line 3: task is 'memroy'"),
        ({"trials.csv": f"{MEMORY_TRIAL}\nhue,p,2,9,"}, {}, "line 3: task is ''"),
        ({"trials.csv": f"{HEADER}\nhue,p,10,red"}, {}, "line 2: response_angle is 'red'"),
        ({"trials.csv": f"{HEADER}\nhue,p,0.5,6.1"}, {}, "--convention radians"),
        ({"trials.csv": f"{HEADER}\nhue,p,-90,93"}, {}, "--period 180"),
        ({"trials.csv": f"{HEADER}\nhue,p,10,300"}, {"period": -1}, "above 0"),
        ({"trials.csv": f"{HEADER}\nhue,p,10,300", "canonical.csv": VIEWS}, {}, "apart"),
        ({"trials.csv": f"{HEADER},task\nhue,p,1,300,a\nhue,p,1,300,b"}, {}, "several tasks"),
        ({"canonical.csv": VIEWS}, {"period": 180}, "no period"),
        ({"study.json": '{"period": "half"}'}, {}, "period is 'half'"),
    ],
)
def test_doubtful_steps_and_angles_are_refused(tmp_path, files, options, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, files, **options)


def test_the_period_is_the_one_given_or_else_the_data_sets_own(tmp_path):
    files = {"trials.csv": f"{HEADER}\nline,p,10,170", "study.json": '{"period": 180}'}
    assert read(tmp_path, files).space == Circle(180)
    assert read(tmp_path, files, period=360).space == Circle(360)


def test_steps_may_be_in_any_convention(tmp_path):
    radians = read(tmp_path, {"trials.csv": f"{HEADER}\nhue,p,0,4.712389"}, convention="radians")
    assert radians.trials["hue"].responses[0, 0] == pytest.approx(270)
    columns = [
        f"{a}_{b}" for a in ("stimulus", "response") for b in ("azimuth", "elevation", "roll")
    ]
    text = f"object,{','.join(columns)}\ncup,10,0,0,40,0,0"
    trials = read(tmp_path, {"trials.csv": text}, convention="degrees").trials["cup"]
    assert SO3.angles_deg(trials.stimuli, trials.responses) == pytest.approx([30])


def test_quaternions_outrank_an_angle_and_a_foreign_trials_table_is_passed_over(tmp_path):
    data = read(tmp_path, {"canonical.csv": VIEWS, "trials.csv": "object,rt\ncup,300"})
    assert data.space == SO3 and "no column stimulus_qx" in data.unread["trials.csv"]
