"""any_order.py FIRST LAST: for each seed, a process that uses, closes and leaves handles at random.

It prints the seeds whose process failed. Threads are left to the scheduler, so a seed fixes what
each one does but not how they interleave.
"""

import atexit
import contextlib
import faulthandler
import gc
import os
import random
import signal
import sys
import threading
import time

import qremap

PATIENCE = 60
kept = []


def open_one(rng):
    if rng.random() < 0.6:
        return qremap.open("job", kinds=["cells"], every=rng.choice([None, 1]))
    return qremap.Learner("learner", 2)


def use(owner, size=2):
    """Sizes vary, so that the library frees and allocates."""
    if isinstance(owner, qremap.Learner):
        with contextlib.suppress(qremap.LearnerError):
            owner.learn(size, owner.choose(0), 1, None)
            owner.choose(0, [7])
    else:
        owner.end_step([1e-9] * size, [[1]] * size)
        owner.ask(2e-9, 1e-9)
        owner.item_weights()
        owner.remapped()


def use_and_close(owner):
    use(owner)
    owner.close()
    use(owner)


def in_background(rng, owner):
    def loop(size):
        while True:
            size = size % 50 + 1
            use(owner, size)
            time.sleep(1e-4 * (size == 1))

    threading.Thread(target=loop, args=[rng.randrange(50)], daemon=True).start()


def close_in_thread(rng, owner):
    threading.Thread(target=use_and_close, args=[owner], daemon=rng.random() < 0.5).start()


def close_at_exit(rng, owner):
    atexit.register(use_and_close, owner)


def close_in_finalizer(rng, owner):
    class Solver:
        def __del__(self, finish=use_and_close):
            finish(self.owner)

    solver = Solver()
    solver.owner = owner
    solver.itself = rng.choice([solver, None])
    kept.append(solver)


def close_in_generator(rng, owner):
    def steps():
        with owner:
            yield

    kept.append(steps())
    next(kept[-1])


def close_on_signal(rng, owner):
    signal.signal(signal.SIGALRM, lambda *_: owner.close())
    signal.setitimer(signal.ITIMER_REAL, rng.uniform(1e-5, 1e-3))
    while signal.getitimer(signal.ITIMER_REAL)[0]:
        use(owner)


def drop(rng, owner):
    del kept[rng.randrange(len(kept)) :]
    if rng.random() < 0.7:
        gc.collect()


def fork(rng, owner):
    seed = rng.random()
    if "asan" in os.environ.get("LD_PRELOAD", "") and threading.active_count() > 1:
        return  # the sanitizer's own allocator can hang after such a fork
    if os.fork() == 0:
        act(random.Random(seed), [each for each in ACTIONS if each is not fork], 3)
        sys.exit()
    assert os.wait()[1] == 0


ACTIONS = [
    lambda rng, owner: use(owner),
    lambda rng, owner: owner.close(),
    in_background,
    close_in_thread,
    close_at_exit,
    close_in_finalizer,
    close_in_generator,
    close_on_signal,
    drop,
    fork,
]


def act(rng, actions, count):
    for _ in range(count):
        owners = [each for each in kept if isinstance(each, (qremap.Job, qremap.Learner))]
        if not owners or rng.random() < 0.3:
            owners = [open_one(rng)]
            kept.extend(owners)
        owner = rng.choice(owners)
        del owners
        rng.choice(actions)(rng, owner)


def play(seed):
    """Whatever the rest does, the bystander's job must stay with the daemon."""
    bystander = qremap.open("bystander", every=1)
    rng = random.Random(seed)
    act(rng, ACTIONS, rng.randint(2, 10))
    bystander.step(2, 1)
    assert bystander.source == qremap.Source.DAEMON


faulthandler.enable()
gc.freeze()
for seed in range(int(sys.argv[1]), int(sys.argv[2])):
    child = os.fork()
    if child == 0:
        os.setpgrp()
        play(seed)
        sys.exit()
    signal.signal(signal.SIGALRM, lambda *_: os.killpg(child, signal.SIGABRT))
    signal.alarm(PATIENCE)
    if os.wait()[1]:
        print(seed, flush=True)
