version: 2

sources:
  - name: supply
    config:
      meta: {stage: supply, reads: [clean.videos]}
    schema: eval
    tables:
      - name: creator_forecast
        description: One row per channel with an upload in the data's last 365 days.
        columns:
          - name: channel_id
            data_type: varchar
            description: The channel, as in clean.videos.
          - name: upload_chance
            data_type: double
            description: The chance that it uploads within the horizon.
          - name: expected_upload_days
            data_type: double
            description: The days with an upload that it is expected to have within the horizon.
          - name: last_upload
            data_type: date
            description: Its last day with an upload.
          - name: past_upload_days
            data_type: integer
            description: Its days with an upload so far.
          - name: cutoff
            data_type: date
            description: The first day that the forecast did not see, and the first of its horizon.
          - name: horizon_days
            data_type: integer
            description: How many days are forecast.

      - name: supply_backtest
        description: One row per forecaster and cut-off, on the channels with an upload in the 365 days before it.
        columns:
          - name: forecaster
            data_type: varchar
            description: fitted (the upload model), bg_nbd, or constant (the last period again).
          - name: cutoff
            data_type: date
            description: The first day that the forecast did not see, and the first of its horizon.
          - name: log_loss
            data_type: double
            description: Of the chance of any upload, held within 0.001 and 0.999. Lower is better.
          - name: excess_loss
            data_type: double
            description: Its log-loss less that of fitted. Null for fitted.
          - name: ci_low
            data_type: double
            description: The lower end of a 95% interval for excess_loss, paired by channel.
          - name: ci_high
            data_type: double
            description: Its upper end.
          - name: forecast_share
            data_type: double
            description: The mean chance of an upload.
          - name: real_share
            data_type: double
            description: The share of the channels that did upload.
          - name: upload_days_error
            data_type: double
            description: The mean absolute error in a channel's days with an upload.
          - name: creators
            data_type: integer
            description: How many channels were forecast.
          - name: horizon_days
            data_type: integer
            description: How many days are forecast.

      - name: supply_calibration
        description: One row per forecaster and tenth of forecast chance, over all cut-offs.
        columns:
          - name: forecaster
            data_type: varchar
            description: fitted (the upload model), bg_nbd, or constant (the last period again).
          - name: chance_from
            data_type: double
            description: 'Where the tenth begins: 0, 0.1 and so on.'
          - name: forecasts
            data_type: integer
            description: How many forecasts fell in it. A channel counts once for each cut-off.
          - name: creators
            data_type: integer
            description: How many different channels those were for.
          - name: forecast_share
            data_type: double
            description: Their mean chance of an upload.
          - name: real_share
            data_type: double
            description: The share that were followed by one.
          - name: ci_low
            data_type: double
            description: The lower end of Wilson's 95% interval for real_share.
          - name: ci_high
            data_type: double
            description: Its upper end.

      - name: supply_totals
        description: One row per cut-off and total of the whole platform, run forward by the upload model. The latest
          cut-off is that of eval.creator_forecast.
        columns:
          - name: cutoff
            data_type: date
            description: The first day that the forecast did not see, and the first of its horizon.
          - name: fact
            data_type: varchar
            description: uploads (videos), returning_creators (earlier channels that upload again) or new_creators.
          - name: forecast
            data_type: double
            description: The total expected within the horizon.
          - name: real
            data_type: double
            description: The total that followed. Null where the data ends too soon.
          - name: creators
            data_type: integer
            description: How many channels had uploaded before the cut-off.
          - name: is_fitted
            data_type: boolean
            description: False if the data was too little to fit, so that the forecast rests on the model's defaults.
          - name: horizon_days
            data_type: integer
            description: How many days are forecast.
