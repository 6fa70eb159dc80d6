from eval.click_prediction
