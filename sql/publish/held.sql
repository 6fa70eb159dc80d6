select
    exists (from clean.videos) as videos,
    exists (from clean.comments) as comments,
    exists (from clean.impressions) as impressions,
    exists (from panel.questions) as panel
