// The Go/No-Go models M1, M2, M3 and M4a with 2, 3, 4 and 5 parameters, written apart from cuelock's own.
// The parameters' order is alpha, beta, b, pi, rho.
functions {
  vector log_odds(vector u, int cues, array[] int cue, array[] int go, data vector outcome, data vector eeg) {
    int K = size(u);
    real alpha = inv_logit(u[1]);
    array[cues, 2] real q = rep_array(0.0, cues, 2);
    array[cues] real v = rep_array(0.0, cues);
    vector[size(go)] weights;
    for (t in 1:size(go)) {
      int c = cue[t];
      int a = go[t] + 1;
      real w = q[c, 2] - q[c, 1];
      if (K > 2) w += u[3];
      if (K > 3) {
        w += (K > 4 ? u[4] + u[5] * eeg[t] : u[4]) * v[c];
        v[c] += alpha * (outcome[t] - v[c]);
      }
      weights[t] = w;
      q[c, a] += alpha * (outcome[t] - q[c, a]);
    }
    return exp(u[2]) * weights;
  }
}
data {
  int<lower=2, upper=5> K;
  int people;
  int cues;
  int trials;
  array[people, trials] int cue;
  array[people, trials] int go;
  array[people] vector[trials] outcome;
  array[people] vector[trials] eeg;
  // 0 while the sampling is timed.
  int<lower=0, upper=1> pointwise;
}
transformed data {
  vector[K] prior_mean = head([-1, 1.5, 0, 0, 0]', K);
  vector[K] prior_sd = head([1.5, 1, 1, 1, 1]', K);
}
parameters {
  vector[K] mu;
  vector<lower=0>[K] sigma;
  matrix[K, people] z;
}
model {
  mu ~ normal(prior_mean, prior_sd);
  sigma ~ std_normal();
  to_vector(z) ~ std_normal();
  for (i in 1:people) {
    go[i] ~ bernoulli_logit(log_odds(mu + sigma .* z[:, i], cues, cue[i], go[i], outcome[i], eeg[i]));
  }
}
generated quantities {
  array[people * pointwise, trials] real log_lik;
  for (i in 1:people * pointwise) {
    vector[trials] odds = log_odds(mu + sigma .* z[:, i], cues, cue[i], go[i], outcome[i], eeg[i]);
    for (t in 1:trials) log_lik[i, t] = bernoulli_logit_lpmf(go[i, t] | odds[t]);
  }
}
