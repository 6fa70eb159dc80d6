select exists (from clean.videos) as videos, exists (from panel.questions) as panel
