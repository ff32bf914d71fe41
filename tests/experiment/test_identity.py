import hashlib
import json

from omegaconf import OmegaConf

from mvgraph.experiment.job import Job, Launch


def test_fingerprints_keep_the_values_that_stored_runs_hold(train, study):
    run = train(*study, "model.epochs=1", "data.folds=0")
    config = OmegaConf.to_object(OmegaConf.load(run.folder / "config.yaml"))
    job = Job.from_config(config | {"seed": 9, "repeats": 3}, Launch(run.folder))

    def literal(settings):
        identities = [
            ["mvsupgcn", settings, job.identity.named_data_hash, None, seeds]
            for seeds in ([9], [9, 10], [9, 10, 11])
        ]
        texts = [json.dumps(identity, sort_keys=True) for identity in identities]
        return [hashlib.sha256(text.encode()).hexdigest() for text in texts]

    settings = run.metrics["settings"]
    assert [one[0] for one in job.identity.fingerprints] == literal(settings)
    assert job.identity.fingerprint == literal(settings)[-1]
    del settings["model.epochs"]
    assert [one[0] for one in job.identity.fingerprints_without_epochs] == literal(settings)
