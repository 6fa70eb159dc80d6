"""Each kind of input, declared once. `[columns]`, the readers, staging, the merge, the rejects and
the gate all derive from these."""

from pipeline.input_tables.channels import CHANNELS
from pipeline.input_tables.comments import COMMENTS
from pipeline.input_tables.impressions import IMPRESSIONS
from pipeline.input_tables.videos import VIDEOS

# Each may refer to those before it.
INPUT_TABLES = {table.name: table for table in (CHANNELS, VIDEOS, COMMENTS, IMPRESSIONS)}
