from core.services.runs import job_task
from decisions.services import sealing, statements

job_task("decisions.seal_record")(sealing.seal)
job_task("decisions.seal_statement")(statements.seal)
