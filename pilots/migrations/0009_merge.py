from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("pilots", "0008_replacement_lots"), ("pilots", "0008_trials_after_acceptance")]
