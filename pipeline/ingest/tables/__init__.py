"""Each kind of input, declared once. `[columns]`, the readers, staging, the merge, the rejects and
the gate all derive from these."""

from pipeline.ingest.tables.channels import CHANNELS
from pipeline.ingest.tables.comments import COMMENTS
from pipeline.ingest.tables.impressions import IMPRESSIONS
from pipeline.ingest.tables.videos import VIDEOS

# Each may refer to those before it.
INPUT_TABLES = {table.name: table for table in (CHANNELS, VIDEOS, COMMENTS, IMPRESSIONS)}
